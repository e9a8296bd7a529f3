package web

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

// A page becomes valid text of a size in proportion to its own.
func FuzzPage(f *testing.F) {
	for _, seed := range []string{
		"<title>t</title><base href=/b><ol start=9><li><blockquote><pre>a\nb</pre><a href=c>d</a>",
		"<meta charset=koi8-r><table><tr><th colspan=2>\xe1<tr><td rowspan=3><s>b<td><img src=x>",
		"<base href=/" + strings.Repeat("a", 9000) + "/>" + strings.Repeat("<a href=b>c</a>", 999),
	} {
		f.Add([]byte(seed))
	}
	base := &url.URL{Scheme: "https", Host: "example.com"}
	f.Fuzz(func(t *testing.T, page []byte) {
		text, err := textOf(t.Context(), page, "text/html", base)
		if err == nil && (!utf8.ValidString(text) || len(text) > 200*len(page)) {
			t.Fatalf("%q becomes %.200q, of %d bytes", page, text, len(text))
		}
	})
}
