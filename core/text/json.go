package text

import (
	"bytes"
	"encoding/json"
)

// JSON is [json.Marshal] without the escapes for HTML, which swell source code and make it hard to read.
func JSON(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
