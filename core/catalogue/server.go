package catalogue

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	askTimeout = 3 * time.Second
	// ollamaAtOnce is how many of its models Ollama is asked about at a time.
	ollamaAtOnce = 4
)

// An Endpoint is a provider's server, reached just as its requests reach it.
type Endpoint struct {
	Base   *url.URL
	Header http.Header
	HTTP   *http.Client
	// Ollama says that it speaks Ollama's own API.
	Ollama bool
}

// A listing is what a server says that it runs.
type listing struct {
	models []Model
	// byName gives, for each name, the first of the models that answer to it.
	byName map[string]*Model
	// anyName says that its one model answers under every name.
	anyName bool
}

func (l *listing) index() {
	l.byName = make(map[string]*Model, len(l.models))
	for i, m := range slices.Backward(l.models) {
		l.byName[m.ID], l.byName[strings.TrimSuffix(m.ID, ":latest")] = &l.models[i], &l.models[i]
	}
}

func (l listing) find(id string) (Model, bool) {
	if l.anyName && len(l.models) > 0 {
		return l.models[0], true
	}
	if m, ok := l.byName[id]; ok {
		return *m, true
	}
	return Model{}, false
}

// Ask has a provider's server list its models, with the windows that it gives
// them. With only, it may leave the others undescribed. Offline, it does nothing.
func (c *Catalogue) Ask(ctx context.Context, provider string, at Endpoint, only string) (err error) {
	if c.options.Offline {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var l listing
	if at.Ollama {
		l, err = at.ollama(ctx, only)
	} else {
		l, err = at.openAI(ctx)
	}
	if len(l.models) > maxModels {
		l, err = listing{}, errTooMany
	}
	l.models = slices.DeleteFunc(l.models, func(m Model) bool { return !isName(m.ID) })
	l.index()
	c.mu.Lock()
	defer c.mu.Unlock()
	// A server that is busy for a moment has not changed the window of the model in use.
	if err == nil || only == "" {
		c.served[provider] = l
	}
	return err
}

// beside returns the address of a path that stands next to the versioned API.
func (e Endpoint) beside(path string) string {
	root := *e.Base
	root.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(root.Path, "/"), "/v1"), "/api") + path
	return root.String()
}

// openAI reads /models, to which each kind of server adds the window under a name of its own.
func (e Endpoint) openAI(ctx context.Context) (l listing, err error) {
	var reply struct {
		Data []struct {
			ID      string
			Owner   string `json:"owned_by"`
			VLLM    int    `json:"max_model_len"`
			Gateway int    `json:"context_length"`
			Meta    struct {
				Llama int `json:"n_ctx"`
			}
			Mistral int `json:"max_context_length"`
			// Capabilities is an object from Mistral, and has other shapes elsewhere.
			Capabilities any
			// Status is there when llama.cpp routes between several models.
			Status any
		}
	}
	if err := e.fetch(ctx, e.Base.JoinPath("models").String(), nil, &reply); err != nil || len(reply.Data) == 0 {
		return l, err
	}
	for _, m := range reply.Data {
		model := Model{ID: m.ID, Context: cmp.Or(m.Meta.Llama, m.VLLM, m.Gateway)}
		if can, _ := m.Capabilities.(map[string]any); can["completion_chat"] != nil {
			model.Context, model.Tools, model.Unlisted = m.Mistral, new(can["function_calling"] == true), can["completion_chat"] != true
		}
		l.models = append(l.models, model)
	}
	switch first := reply.Data[0]; {
	case first.Owner == "llamacpp" && len(l.models) == 1 && first.Status == nil:
		l.anyName = true
		e.llama(ctx, &l.models[0])
	case first.Owner == "organization_owner":
		if models := e.lmStudio(ctx); models != nil {
			l.models = models
		}
	}
	return l, nil
}

// llama adds the window of one slot, which is what a conversation gets.
func (e Endpoint) llama(ctx context.Context, m *Model) {
	var props struct {
		Slot struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities struct{ Vision *bool }
	}
	if e.fetch(ctx, e.beside("/props"), nil, &props) == nil {
		m.Context, m.Images = cmp.Or(props.Slot.Context, m.Context), props.Modalities.Vision
	}
}

// lmStudio lists loaded models first. The others have no window until they are loaded.
func (e Endpoint) lmStudio(ctx context.Context) (models []Model) {
	var reply struct {
		Data []struct {
			ID, Type string
			Context  int `json:"loaded_context_length"`
		}
	}
	_ = e.fetch(ctx, e.beside("/api/v0/models"), nil, &reply) // without it the plain list stands
	for _, m := range reply.Data {
		if m.Type != "embeddings" {
			models = append(models, Model{ID: m.ID, Context: m.Context, Images: new(m.Type == "vlm")})
		}
	}
	slices.SortStableFunc(models, func(a, b Model) int { return cmp.Compare(b.Context, a.Context) })
	return models
}

// ollama gives each model the window that it was trained with. A request chooses how much of that to use.
func (e Endpoint) ollama(ctx context.Context, only string) (l listing, err error) {
	var reply struct{ Models []struct{ Name string } }
	if err := e.fetch(ctx, e.beside("/api/tags"), nil, &reply); err != nil {
		return l, err
	}
	l.models = make([]Model, len(reply.Models))
	var asked sync.WaitGroup
	slots := make(chan struct{}, ollamaAtOnce)
	for i, m := range reply.Models {
		if l.models[i].ID = m.Name; only == "" || m.Name == only || m.Name == only+":latest" {
			slots <- struct{}{}
			asked.Go(func() {
				e.show(ctx, &l.models[i])
				<-slots
			})
		}
	}
	asked.Wait()
	return l, nil
}

func (e Endpoint) show(ctx context.Context, m *Model) {
	var shown struct {
		Info         map[string]any `json:"model_info"`
		Capabilities []string
	}
	if e.fetch(ctx, e.beside("/api/show"), map[string]string{"model": m.ID}, &shown) != nil {
		return
	}
	architecture, _ := shown.Info["general.architecture"].(string)
	window, _ := shown.Info[architecture+".context_length"].(float64)
	m.Context = int(window)
	if shown.Capabilities != nil {
		can := func(what string) *bool { return new(slices.Contains(shown.Capabilities, what)) }
		m.Images, m.Tools, m.Reasons, m.Unlisted = can("vision"), can("tools"), can("thinking"), !*can("completion")
	}
}
