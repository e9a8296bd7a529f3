package web

import (
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

func TestPrivateAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200
			168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 ::ffff:10.0.0.1 ::10.0.0.1
			64:ff9b::a00:1 2002:a00:1::`,
		false: "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPrivate(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want private = %v", address, want)
			}
		}
	}
	if judge(netip.MustParseAddr("10.0.0.2"), netip.MustParseAddr("10.0.0.1")) == nil {
		t.Error("allowing one private address allowed another")
	}
}

func fetch(t *testing.T, timeoutMs int, handler http.HandlerFunc) (Page, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	page, err := Get(t.Context(), server.URL+"/docs/a", Options{netip.MustParseAddr("127.0.0.1"), timeoutMs})
	page.Text = strings.ReplaceAll(page.Text, server.URL, "")
	return page, err
}

func TestNothingIsSentToAPrivateAddress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	defer server.Close()
	for _, address := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		_, err := Get(t.Context(), address, Options{})
		if private, ok := errors.AsType[*PrivateError](err); !ok || !private.Address.IsLoopback() {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestText(t *testing.T) {
	ascii := strings.Repeat("a", 2000)
	for _, c := range []struct{ kind, body, want string }{
		{"text/html", `<title>T</title><nav>menu</nav>side<main><h2>A</h2><script>x</script><a href="b">l</a><img src="data:x"></main>`,
			"# T\n\n## A\n\n[l](/docs/b)"},
		{"text/html", `<title>T</title><base href="/v2/"><h1>H</h1><a href="b">l</a>`, "# H\n\n[l](/v2/b)"},
		{"text/html", "<pre><code class=language-go>a &lt; b\n\tc</code></pre>", "```go\na < b\n\tc\n```"},
		{"text/html", "<table><tr><th>k<th>v<tr><td>1<td>2</table>", "| k | v |\n|---|---|\n| 1 | 2 |"},
		{"text/html", "<table><tr><td colspan=99999999 rowspan=99999999>wide</table>", "wide"},
		{"text/html", strings.Repeat("<blockquote>", 400) + "deep", strings.Repeat("> ", maxNesting) + "deep"},
		{"text/html; charset=ISO-8859-1", "caf\xe9", "café"},
		{"text/html", "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"application/json", ascii + "é<b>", ascii + "é<b>"},
		{"application/pdf", "%PDF-1.7", "it is application/pdf, not text"},
		{"text/html", strings.Repeat("<div>", 600), "its HTML cannot be read: html: open stack of elements exceeds 512 nodes"},
	} {
		page, err := fetch(t, 0, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			fmt.Fprint(w, c.body)
		})
		if err != nil {
			page.Text = err.Error()
		}
		if page.Text != c.want {
			t.Errorf("%.60q gave %.200q, want %.200q", c.body, page.Text, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	page, err := fetch(t, 0, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for packed := gzip.NewWriter(w); r.Context().Err() == nil; packed.Flush() {
			fmt.Fprint(packed, strings.Repeat("日", 100_000))
		}
	})
	if err != nil || !page.Cut || len(page.Text) > maxBytes+3 || !strings.HasPrefix(page.Text, "日日") {
		t.Errorf("an endless page gave %.20q, %d bytes, %v", page.Text, len(page.Text), err)
	}
	_, err = fetch(t, 50, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if err == nil || err.Error() != "the page did not arrive within 50ms" {
		t.Errorf("a stalled page gave %v", err)
	}
}
