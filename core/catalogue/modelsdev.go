package catalogue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"glrs/core/files"
)

const (
	modelsDevURL = "https://models.dev/api.json"
	freshFor     = 24 * time.Hour
	// retryAfter keeps a machine that cannot reach models.dev from trying on every run.
	retryAfter   = time.Hour
	fetchTimeout = 10 * time.Second
	// maxListing bounds any list of models. That of models.dev is a few MiB.
	maxListing = 64 << 20
	// maxModels keeps a list short enough for an extension to go through without a pause.
	maxModels = 50_000
)

// stamp is the file whose age is that of the copy.
func (c *Catalogue) stamp() string { return filepath.Join(c.options.Dir, "checked") }

// Due reports whether it is time for a refresh.
func (c *Catalogue) Due() bool {
	if c.options.Offline {
		return false
	}
	stamp, err := os.Stat(c.stamp())
	return err != nil || time.Since(stamp.ModTime()).Abs() > freshFor
}

// Refresh replaces the copy of models.dev. If it fails, the old copy stays.
func (c *Catalogue) Refresh(ctx context.Context) error {
	if c.options.Offline {
		return errors.New("the catalogue is not refreshed while GLRS_OFFLINE is set")
	}
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	address, checked := cmp.Or(c.options.URL, modelsDevURL), time.Now()
	err := c.download(ctx, address)
	if err != nil {
		checked = checked.Add(retryAfter - freshFor)
		err = fmt.Errorf("cannot refresh the catalogue from %s: %w. What was known of models stays in use", address, err)
	}
	if ctx.Err() == nil && files.Write(c.stamp(), nil, 0o600) == nil {
		_ = os.Chtimes(c.stamp(), checked, checked) // at worst the next try is a day away
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.shelves)
	return err
}

func (c *Catalogue) download(ctx context.Context, address string) error {
	fetching, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	shelves, count := map[string][]byte{}, 0
	err := (Endpoint{HTTP: http.DefaultClient}).read(fetching, address, nil, func(in *json.Decoder) error {
		// One provider at a time, as the whole would take tens of MiB.
		_, err := in.Token()
		for err == nil && in.More() {
			key, _ := in.Token()
			var provider json.RawMessage
			err = in.Decode(&provider)
			name, ok := fileOf(fmt.Sprint(key))
			if models := readProvider(provider); ok && len(models) > 0 {
				if count += len(models); count > maxModels {
					return errTooMany
				}
				shelves[name] = Encode(models)
			}
		}
		if err != nil || len(shelves) == 0 {
			return errNoListing
		}
		_, err = in.Token()
		return err
	})
	for name, data := range shelves {
		path := filepath.Join(c.options.Dir, name)
		if old, _ := os.ReadFile(path); err == nil && !bytes.Equal(old, data) {
			err = cmp.Or(files.Write(path, data, 0o600), ctx.Err())
		}
	}
	return err
}

// A listed model is one as models.dev describes it.
type listed struct {
	id         string
	Status     string
	Released   string `json:"release_date"`
	Tools      *bool  `json:"tool_call"`
	Reasoning  *bool
	Limit      struct{ Context, Input, Output int }
	Modalities struct{ Input, Output []string }
	Cost       struct {
		Input, Output float64
		CacheRead     float64 `json:"cache_read"`
		CacheWrite    float64 `json:"cache_write"`
	}
	ReasoningOptions []struct {
		Type   string
		Values []string
	} `json:"reasoning_options"`
}

// readProvider returns the models that write text, newest first.
func readProvider(data json.RawMessage) (models []Model) {
	var provider struct{ Models map[string]listed }
	_ = json.Unmarshal(data, &provider) // a field whose type has changed costs only that field
	var all []listed
	for id, l := range provider.Models {
		if l.id = id; isName(id) && (l.Modalities.Output == nil || slices.Contains(l.Modalities.Output, "text")) {
			all = append(all, l)
		}
	}
	slices.SortFunc(all, func(a, b listed) int { return cmp.Or(cmp.Compare(b.Released, a.Released), cmp.Compare(a.id, b.id)) })
	for _, l := range all {
		models = append(models, l.model())
	}
	return models
}

func (l listed) model() Model {
	m := Model{
		ID: l.id, Tools: l.Tools, Reasons: l.Reasoning, Unlisted: l.Status == "deprecated",
		// Where the input has a limit of its own, that is what a conversation runs into.
		Context: max(0, cmp.Or(l.Limit.Input, l.Limit.Context)), Output: max(0, l.Limit.Output),
		InputCost: max(0, l.Cost.Input), OutputCost: max(0, l.Cost.Output),
		CacheReadCost: max(0, l.Cost.CacheRead), CacheWriteCost: max(0, l.Cost.CacheWrite),
	}
	if l.Modalities.Input != nil {
		m.Images = new(slices.Contains(l.Modalities.Input, "image"))
	}
	if l.Reasoning != nil && !*l.Reasoning {
		m.Efforts = []string{}
	}
	for _, option := range l.ReasoningOptions {
		for _, effort := range []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} {
			if option.Type == "effort" && slices.Contains(option.Values, effort) {
				m.Efforts = append(m.Efforts, effort)
			}
		}
	}
	return m
}

// isName keeps out ids that could not be shown as they are.
func isName(id string) bool {
	return id != "" && len(id) <= 512 && !strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) })
}

var (
	errNoListing = errors.New("the answer is not a list of models")
	errTooLarge  = fmt.Errorf("the answer is over %d MiB", maxListing>>20)
	errTooMany   = fmt.Errorf("the answer has more than %d models", maxModels)
)

// fetch reads JSON into target. With a body, it posts that.
func (e Endpoint) fetch(ctx context.Context, address string, body, target any) error {
	return e.read(ctx, address, body, func(in *json.Decoder) error { return in.Decode(target) })
}

func (e Endpoint) read(ctx context.Context, address string, body any, decode func(*json.Decoder) error) error {
	method, sent := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		sent, _ = json.Marshal(body)
	}
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(sent))
	if err != nil {
		return err
	}
	if e.Header != nil {
		req.Header = e.Header
	}
	resp, err := e.HTTP.Do(req)
	if err != nil {
		return errors.Unwrap(err) // without the URL, which may hold a secret
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d", resp.StatusCode)
	}
	answer := &io.LimitedReader{R: resp.Body, N: maxListing}
	switch err := decode(json.NewDecoder(answer)); {
	case err == nil || errors.Is(err, errTooMany):
		return err
	case answer.N == 0:
		return errTooLarge
	}
	return cmp.Or(ctx.Err(), errNoListing)
}
