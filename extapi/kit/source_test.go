package kit

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheLimitThatIsPassedIsNamed(t *testing.T) {
	for want, c := range map[string]copying{
		"more than 50000 files": {files: maxFiles - 1},
		"over 512 MiB":          {bytes: maxBytes - 1},
	} {
		c.dir = t.TempDir()
		if err := c.add("a", 0, 1, strings.NewReader("a")); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if err := c.add("b", 0, 1, strings.NewReader("b")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
