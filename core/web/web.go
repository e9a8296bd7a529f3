// Package web fetches one page for a model to read.
//
// [Get] makes a single request, bounded in size and time, and returns text:
// HTML as Markdown, and any charset as UTF-8. It follows no redirect, and
// connects to no private address but the one that the caller allows, so the
// caller decides about every host that is contacted.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const (
	maxBytes       = 5 << 20
	defaultTimeout = 30 * time.Second
)

// Options are those of one request.
type Options struct {
	// Allow is a private address that may be reached. One loopback address stands for all.
	Allow     netip.Addr `json:"allow"`
	TimeoutMs int        `json:"timeoutMs"`
}

// A Page is a server's answer.
type Page struct {
	Status int `json:"status"`
	// Location is where a redirect points, as an absolute URL.
	Location string `json:"location,omitempty"`
	Text     string `json:"text"`
	// Cut says that only the first 5 MiB were read.
	Cut bool `json:"cut"`
}

// Get fetches an http or https URL. It fails with a [*PrivateError], before it
// connects, if the host is at a private address that is not allowed.
func Get(ctx context.Context, address string, options Options) (Page, error) {
	timeout := cmp.Or(time.Duration(options.TimeoutMs)*time.Millisecond, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	page, err := get(ctx, address, options.Allow)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("the page did not arrive within %v", timeout)
	}
	return page, err
}

func get(ctx context.Context, address string, allow netip.Addr) (Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Page{}, err
	}
	request.Header.Set("User-Agent", "glrs")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
	transport, err := guarded(request, allow)
	if err != nil {
		return Page{}, err
	}
	client := http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return Page{}, failure.Err
	}
	defer response.Body.Close()

	page := Page{Status: response.StatusCode}
	if location, err := response.Location(); err == nil && page.Status/100 == 3 {
		page.Location = location.String()
		return page, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if err != nil {
		return Page{}, fmt.Errorf("the page broke off: %w", err)
	}
	page.Cut = len(body) > maxBytes
	page.Text, err = textOf(ctx, body[:min(len(body), maxBytes)], response.Header.Get("Content-Type"), request.URL)
	return page, err
}

func textOf(ctx context.Context, body []byte, contentType string, base *url.URL) (string, error) {
	declared, _, _ := mime.ParseMediaType(contentType)
	sniffed, _, _ := strings.Cut(http.DetectContentType(body), ";")
	kind := cmp.Or(declared, sniffed)
	if !strings.HasPrefix(sniffed, "text/") && !strings.HasPrefix(kind, "text/") {
		return "", fmt.Errorf("it is %s, not text", kind)
	}
	// With no charset in the header, the library guesses from the first 1024 bytes alone.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !startsAsUTF8(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // Bytes that do not fit become U+FFFD.
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(body), "\uFFFD"), "\uFEFF")
	if kind == "text/html" || kind == "application/xhtml+xml" {
		return markdown(ctx, text, base)
	}
	return text, nil
}

// startsAsUTF8 allows for a last character that the size limit has cut in two.
func startsAsUTF8(body []byte) bool {
	for cut := range utf8.UTFMax {
		if utf8.Valid(body[:len(body)-cut]) {
			return true
		} else if len(body) < maxBytes {
			break
		}
	}
	return false
}
