package extapi

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"glrs/core/model"
	"glrs/core/schema"
)

func toolMembers() group {
	return group{
		"z":    property(func(e *extension) any { return e.rt.Zod() }),
		"tool": method(registerTool),
		"tools": inSession(func(c call) any {
			offered := []string{}
			tools := c.suite.offered
			if c.arg(0, "options").field("unlisted").truthy() {
				tools = c.suite.callable
			}
			for _, t := range tools() {
				offered = append(offered, t.Name)
			}
			return offered
		}),
		"filterTools": method(func(c call) any {
			return c.handle("lift", c.addGuard(&c.suite.filters, c.arg(0, "keep").function()))
		}),
		"guard": method(func(c call) any {
			c.addGuard(&c.suite.guards, c.arg(0, "guard").function())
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
	spec arg
	// A zod schema has parse; a JSON Schema has compiled.
	parse    *callback
	compiled func() (*schema.Schema, error)
}

func (t *tool) key() string { return t.Name }

func (t *tool) named(name string) bool { return strings.EqualFold(name, t.Name) }

// describe adds what filters and guards are told about the tool.
func (t *tool) describe(about fields) fields {
	about["extension"] = t.execute.ext.name
	if t.access != "" {
		about["access"] = t.access
	}
	if t.meta != nil {
		about["meta"] = t.meta
	}
	return about
}

func registerTool(c call) any {
	spec := c.arg(0, "spec").object()
	t := &tool{
		Tool:      model.Tool{Name: spec.field("name").str(), Description: spec.field("description").str()},
		access:    spec.field("access").strOr(""),
		terminate: spec.field("terminate").truthy(),
		unlisted:  spec.field("unlisted").truthy(),
		inOrder:   spec.field("inOrder").truthy(),
		reserved:  spec.field("inherit").isFalse(),
		execute:   spec.field("execute").function(),
		spec:      spec,
	}
	// Providers refuse the whole request over one bad name.
	spec.field("name").mustBeName()
	if !slices.Contains([]string{"", reads, writes}, t.access) {
		spec.field("access").mustBe(`"read" or "write"`)
	}
	if meta := spec.field("meta"); !meta.missing() {
		t.meta = meta.object().json()
	}
	if prepare := spec.field("prepare"); !prepare.missing() {
		t.prepare = new(prepare.function())
	}
	t.readInput(spec.field("input"))
	return c.handle("dispose", c.suite.tools.claim(c, t))
}

// mustBeName checks a name that goes into a request or a path.
func (a arg) mustBeName() {
	if name := a.str(); !isName(name) {
		a.mustBe(fmt.Sprintf("1 to 64 letters, digits, _ or - (it is %q)", name))
	}
}

func isName(name string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, notInName)
}

func notInName(r rune) bool {
	return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// readInput takes the tool's schema, which is zod's or plain JSON Schema.
func (t *tool) readInput(input arg) {
	described := input.object()
	if parse := input.field("safeParseAsync"); parse.isFunction() {
		f := parse.function()
		t.parse = &f
		zod := input.call.named("g.z", input.call.rt.Zod())
		result, err := zod.field("toJSONSchema").function().now(input.Value, fields{"io": "input", "unrepresentable": "any"})
		input.call.check(err)
		described = result
	}
	if kind := described.field("type"); !kind.isString() || kind.str() != "object" {
		input.mustBe(`g.z.object({...}), or a JSON Schema with type "object"`)
	}
	whole := described.json()
	t.compiled = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(whole) })

	// The model is sent no $schema, which some providers refuse.
	t.Schema = whole
	if !described.field("$schema").missing() {
		var keywords map[string]json.RawMessage
		described.decode(&keywords)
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
		if err == nil && kept.isObject() && kept.field("then").isFunction() {
			err = fmt.Errorf("a filter must answer at once, and this one is async")
		}
		if err != nil {
			filter.ext.report("g.filterTools", err)
		}
		return err != nil || !kept.truthy()
	})
}
