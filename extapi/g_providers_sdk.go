package extapi

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/dop251/goja"

	"glrs/core/model"
	"glrs/extapi/internal/aisdk"
	"glrs/extapi/internal/arg"
	"glrs/runtime"
)

//go:embed sdk.ts
var sdkSource embed.FS

// An sdkProvider serves models that are written in JavaScript, to the language
// model interface of the AI SDK. sdk.ts speaks that interface.
type sdkProvider struct {
	id     string
	create callback

	// The rest belongs to the loop.
	bridge arg.Value
	made   map[string]goja.Value // by model id
}

// sdkReply is the Outcome of sdk.ts.
type sdkReply struct {
	Text, Reasoning, Cut string
	Native               json.RawMessage
	Usage                model.Usage
	Calls                []struct {
		ID, Tool, Input string
		Native          json.RawMessage
	}
	Failure *struct {
		Status int
		Body   string
	}
}

// Stream makes one attempt at a request.
func (p *sdkProvider) Stream(ctx context.Context, modelID string, req model.Request) (model.Reply, error) {
	ext := p.create.ext
	bridge, err := ext.host.compiler.CompileFS(sdkSource, "sdk.ts")
	if err != nil {
		return model.Reply{}, err
	}
	config := ext.host.Config().Providers[p.id]
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(config.IdleTimeout(), func() {
		cancel(fmt.Errorf("it sent nothing for %s. If it is only slow, raise providers.%s.idleTimeoutMs", config.IdleTimeout(), p.id))
	})
	defer silence.Stop()

	// The loop may outlast this call, and must then give no more deltas.
	var mu sync.Mutex
	defer func() {
		mu.Lock()
		defer mu.Unlock()
		cancel(nil)
	}()
	onPart := method(func(c call) any {
		delta := model.Delta{Text: c.arg(0, "delta").StrOr(""), Reasoning: c.arg(1, "reasoning").Truthy()}
		mu.Lock()
		defer mu.Unlock()
		if ctx.Err() == nil && silence.Reset(config.IdleTimeout()) && delta.Text != "" {
			req.OnDelta(delta)
		}
		return nil
	})

	var got sdkReply
	err = ext.scope.Call(ctx, func() (goja.Value, error) {
		made, err := p.model(bridge, modelID, config.FactoryOptions.All)
		if err != nil {
			return nil, err
		}
		options, providerOptions := config.For(modelID)
		options.MaxOutputTokens, options.MaxRetries = req.MaxTokens, nil
		result, err := ext.function(p.bridge.Field("ask")).now(made, fields{
			"request": req, "messages": aisdk.Messages(req.Messages), "options": options, "providerOptions": providerOptions,
		}, ext.rt.Signal(ctx), onPart.bind(ext, "doStream"))
		return result.Value, err
	}, func(v goja.Value) error {
		p.create.result(v).Decode(&got)
		return nil
	})
	// A stream that was cancelled ends as if it were whole.
	return p.reply(got, cmp.Or(context.Cause(ctx), err))
}

// model creates a model when it is first used. It is for the loop only.
func (p *sdkProvider) model(bridge *runtime.Module, modelID string, factoryOptions map[string]any) (goja.Value, error) {
	if made := p.made[modelID]; made != nil {
		return made, nil
	}
	ext := p.create.ext
	exports, err := ext.scope.Load(bridge)
	if err != nil {
		return nil, err
	}
	p.bridge = p.create.result(exports)
	options, err := ext.function(p.bridge.Field("withFetch")).now(factoryOptions, group{
		"before": method(beforeFetch),
		"after":  method(func(c call) any { c.suite.notify(afterProviderResponse, c.arg(0, "response").JSON()); return nil }),
	}.bind(ext, "fetch"))
	if err != nil {
		return nil, err
	}
	made, err := p.create.now(modelID, options.Value)
	if err != nil {
		return nil, err
	}
	if !made.IsObject() || !made.Field("doStream").IsFunction() && !made.Field("doGenerate").IsFunction() {
		return nil, errors.New("create must return, at once, a model that has doStream or doGenerate")
	}
	p.made[modelID] = made.Value
	return made.Value, nil
}

// beforeFetch puts a request of the provider's to the before_provider_request handlers.
func beforeFetch(c call) any {
	if !c.suite.handled(beforeProviderRequest) {
		return nil
	}
	out := &model.Outgoing{URL: c.arg(0, "url").Str(), Header: http.Header{}, Body: []byte(c.arg(2, "body").Str())}
	mergeInto(out.Header, c.arg(1, "headers"))
	return c.rt.Async(func(ctx context.Context) (any, error) {
		err := c.suite.beforeSend(ctx, out)
		return fields{"headers": flatten(out.Header), "body": string(out.Body)}, err
	})
}

func (p *sdkProvider) reply(got sdkReply, err error) (model.Reply, error) {
	var failure *model.Error
	switch {
	case err != nil:
		failure = model.Classify(http.StatusBadRequest, nil, err.Error())
		failure.Status = 0
	case got.Failure != nil:
		failure = model.Classify(cmp.Or(got.Failure.Status, http.StatusBadRequest), nil, got.Failure.Body)
	}
	if failure != nil {
		failure.Message = p.create.ext.blame("provider "+p.id, failure).Error()
		return model.Reply{}, failure
	}
	reply := model.Reply{Usage: got.Usage, Cut: got.Cut}
	reply.Message.Text, reply.Message.Reasoning, reply.Message.Native = got.Text, got.Reasoning, got.Native
	for _, given := range got.Calls {
		call := model.NewCall(given.ID, given.Tool, []byte(given.Input))
		call.Native = given.Native
		reply.Message.Calls = append(reply.Message.Calls, call)
	}
	return reply, nil
}
