package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"glrs/core/text"
)

// defaultIdleTimeout is long because a local model reads its whole prompt in silence.
const defaultIdleTimeout = 10 * time.Minute

// An endpoint is a provider's row joined with config and the environment, for one model.
type endpoint struct {
	id       string
	row      providerRow
	metadata Metadata
	base     *url.URL
	header   http.Header
	// keySource names where the key is, or would be, read from.
	keySource string
	hasKey    bool
	missing   []string
	idle      time.Duration
	options   RequestOptions
	// fields are the user's additions to the body, under their names on the wire.
	fields map[string]json.RawMessage
	http   *http.Client
}

func newEndpoint(row providerRow, config ProviderConfig, modelID string, client *http.Client) (*endpoint, error) {
	row = row.forModel(config, modelID)
	options, providerOptions := config.For(modelID)
	e := &endpoint{
		id:      row.id,
		row:     row,
		header:  http.Header{"User-Agent": {"glrs"}},
		missing: []string{},
		idle:    config.IdleTimeout(),
		options: options,
		fields:  map[string]json.RawMessage{},
		http:    client,
	}
	if err := e.setBase(row, config); err != nil {
		return nil, err
	}
	e.setKey(row, config)
	for _, headers := range []map[string]string{config.FactoryOptions.Headers, e.options.Headers} {
		for name, value := range headers {
			e.header.Set(name, value)
		}
	}
	family := map[string]string{Chat: "openaiCompatible", Messages: "anthropic", Responses: "openai"}[row.protocol]
	for _, namespace := range []string{family, row.id} {
		for name, value := range providerOptions[namespace] {
			e.fields[snakeCase(name)] = value
		}
	}
	return e, nil
}

func (e *endpoint) setBase(row providerRow, config ProviderConfig) error {
	api := strings.TrimSpace(cmp.Or(config.FactoryOptions.BaseURL, config.API))
	if api == "" {
		unset := ""
		api = os.Expand(row.api, func(name string) string {
			if os.Getenv(name) == "" {
				unset = name
			}
			return os.Getenv(name)
		})
		if unset != "" {
			return fmt.Errorf("%s has no address: set %s, or providers.%[1]s.api in config", e.id, unset)
		}
	}
	if api == "" {
		return fmt.Errorf("unknown provider %q%s: set providers.%[1]s.api in config to the base URL of "+
			"its OpenAI-compatible server, or use one of %[3]s", e.id, text.Suggest(e.id, builtinIDs()), strings.Join(builtinIDs(), ", "))
	}
	base, err := url.Parse(api)
	if err != nil || !isHTTP(base) {
		return fmt.Errorf("providers.%s.api must be a URL such as http://localhost:8080/v1", e.id)
	}
	e.base = base
	return nil
}

func isHTTP(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

func (e *endpoint) setKey(row providerRow, config ProviderConfig) {
	key := strings.TrimSpace(config.FactoryOptions.APIKey)
	e.keySource = "providers." + e.id + ".factoryOptions.apiKey"
	for _, name := range row.keys {
		if value := strings.TrimSpace(os.Getenv(name)); key == "" && value != "" {
			key, e.keySource = value, name
		}
	}
	key, e.keySource = config.keys.choose(key, e.keySource)
	e.hasKey = key != ""
	switch {
	case key == "" && len(row.keys) > 0:
		e.keySource, e.missing = row.keys[0], row.keys[:1]
	case key != "" && row.keyHeader != "":
		e.header.Set(row.keyHeader, key)
	case key != "":
		e.header.Set("Authorization", "Bearer "+key)
	}
}

// address is the base URL without the parts that may hold a secret.
func (e *endpoint) address() string {
	return e.base.Scheme + "://" + e.base.Host + strings.TrimRight(e.base.EscapedPath(), "/")
}

func snakeCase(name string) string {
	var snake strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
