package extapi

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"glrs/core/model"
	"glrs/core/schema"
	"glrs/extapi/internal/arg"
)

func toolMembers() group {
	return group{
		"z":    property(func(e *extension) any { return e.rt.Zod() }),
		"tool": method(registerTool),
		"tools": inSession(func(c call) any {
			offered := []string{}
			tools := c.suite.offered
			if c.arg(0, "options").Field("unlisted").Truthy() {
				tools = c.suite.callable
			}
			for _, t := range tools() {
				offered = append(offered, t.Name)
			}
			return offered
		}),
		"filterTools": method(func(c call) any {
			return c.handle("lift", c.addGuard(&c.suite.filters, c.function(c.arg(0, "keep"))))
		}),
		"guard": method(func(c call) any {
			c.addGuard(&c.suite.guards, c.function(c.arg(0, "guard")))
			return nil
		}),
	}
}

// The classes that a tool may declare. One that declares none may change things.
const (
	reads  = "read"
	writes = "write"
)

// A tool is something that the model can call.
type tool struct {
	model.Tool
	access    string
	meta      json.RawMessage
	terminate bool
	unlisted  bool
	inOrder   bool
	execute   callback
	prepare   *callback
	// reserved keeps it from a child agent that does not ask for it by name.
	reserved bool
	// spec is what the extension registered. It is for the loop only.
	spec arg.Value
	// A zod schema has parse; a JSON Schema has compiled.
	parse    *callback
	compiled func() (*schema.Schema, error)
}

func (t *tool) key() string { return t.Name }

func (t *tool) named(name string) bool { return strings.EqualFold(name, t.Name) }

// describe adds what filters and guards are told about the tool.
func (t *tool) describe(about fields) fields {
	about["extension"] = t.execute.ext.Name
	if t.access != "" {
		about["access"] = t.access
	}
	if t.meta != nil {
		about["meta"] = t.meta
	}
	return about
}

func registerTool(c call) any {
	spec := c.arg(0, "spec").Object()
	t := &tool{
		Tool:      model.Tool{Name: spec.Field("name").Str(), Description: spec.Field("description").Str()},
		access:    spec.Field("access").StrOr(""),
		terminate: spec.Field("terminate").Truthy(),
		unlisted:  spec.Field("unlisted").Truthy(),
		inOrder:   spec.Field("inOrder").Truthy(),
		reserved:  spec.Field("inherit").IsFalse(),
		execute:   c.function(spec.Field("execute")),
		spec:      spec,
	}
	// Providers refuse the whole request over one bad name.
	mustBeName(spec.Field("name"))
	if !slices.Contains([]string{"", reads, writes}, t.access) {
		spec.Field("access").MustBe(`"read" or "write"`)
	}
	if meta := spec.Field("meta"); !meta.Missing() {
		t.meta = meta.Object().JSON()
	}
	if prepare := spec.Field("prepare"); !prepare.Missing() {
		t.prepare = new(c.function(prepare))
	}
	t.readInput(c, spec.Field("input"))
	return c.handle("dispose", c.suite.tools.claim(c, t))
}

// mustBeName checks a name that goes into a request or a path.
func mustBeName(a arg.Value) {
	if name := a.Str(); !isName(name) {
		a.MustBe(fmt.Sprintf("1 to 64 letters, digits, _ or - (it is %q)", name))
	}
}

func isName(name string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, notInName)
}

func notInName(r rune) bool {
	return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// readInput takes the tool's schema, which is zod's or plain JSON Schema.
func (t *tool) readInput(c call, input arg.Value) {
	described := input.Object()
	if parse := input.Field("safeParseAsync"); parse.IsFunction() {
		f := c.function(parse)
		t.parse = &f
		zod := c.named("g.z", c.rt.Zod())
		result, err := c.function(zod.Field("toJSONSchema")).now(input.Value, fields{"io": "input", "unrepresentable": "any"})
		c.check(err)
		described = result
	}
	if kind := described.Field("type"); !kind.IsString() || kind.Str() != "object" {
		input.MustBe(`g.z.object({...}), or a JSON Schema with type "object"`)
	}
	whole := described.JSON()
	t.compiled = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(whole) })

	// The model is sent no $schema, which some providers refuse.
	t.Schema = whole
	if !described.Field("$schema").Missing() {
		var keywords map[string]json.RawMessage
		described.Decode(&keywords)
		delete(keywords, "$schema")
		t.Schema, _ = json.Marshal(keywords)
	}
}

// offered returns the tools that the model is told of now. It is for the loop only.
func (s *suite) offered() []*tool {
	return slices.DeleteFunc(s.tools.winners(), func(t *tool) bool { return t.unlisted || s.withholds(t) })
}

// callable is offered, with the unlisted tools too.
func (s *suite) callable() []*tool {
	return slices.DeleteFunc(s.tools.winners(), s.withholds)
}

// withholds reports whether the mode, the config or any filter keeps a tool
// from the model. A filter that throws does. It is for the loop only.
func (s *suite) withholds(t *tool) bool {
	if s.host.options.ReadOnly && t.access != reads || slices.ContainsFunc(s.host.Config().Tools.Disable, t.named) {
		return true
	}
	ch := s.child()
	if s.host.options.Role.withholds(t) || ch.lacks(t) {
		return true
	}
	return slices.ContainsFunc(s.filters.all(), func(filter *registered[callback]) bool {
		kept, err := filter.value.now(t.Name, t.describe(ch.sign(fields{})))
		if err == nil && kept.IsObject() && kept.Field("then").IsFunction() {
			err = fmt.Errorf("a filter must answer at once, and this one is async")
		}
		if err != nil {
			filter.ext.report("g.filterTools", err)
		}
		return err != nil || !kept.Truthy()
	})
}
