package files

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // Registers the format, as do the next ones.
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"

	_ "golang.org/x/image/webp"
)

// An Image is the bytes of a picture, and their type.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// What every provider accepts: 5 MB once in base64, and this many pixels a side.
const (
	maxImageBytes = 3_750_000
	maxImageSide  = 8000
)

// imageType returns the media type of the image that begins with start, or "".
func imageType(start []byte) string {
	switch kind := http.DetectContentType(start); kind {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return kind
	}
	return ""
}

// ReadImage decodes the whole image, since a provider that is sent a broken
// one rejects every later request of the conversation.
func ReadImage(in io.Reader) (*Image, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxImageBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImageBytes {
		return nil, fmt.Errorf("the image is over %d bytes: make a smaller copy", maxImageBytes)
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if max(size.Width, size.Height) > maxImageSide {
		return nil, fmt.Errorf("the image is %dx%d, over %d pixels a side: make a smaller copy", size.Width, size.Height, maxImageSide)
	}
	if err == nil {
		_, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("the image cannot be decoded: %w", err)
	}
	return &Image{MediaType: imageType(data), Data: data}, nil
}
