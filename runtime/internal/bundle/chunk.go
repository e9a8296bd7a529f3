package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/go-sourcemap/sourcemap"
)

// Besides its Imports, a chunk expects these two functions, and require, among its imports.
const (
	LoadName   = "$$load" // gives a chunk's exports, or a promise of them if it is Async
	ImportName = "$$impt" // import(), under a name of the same length
)

// A Chunk is one ES module from esbuild, rewritten as a script.
type Chunk struct {
	Name    string
	Async   bool              // its body is an async function
	Needs   []string          // the chunks that it loads first
	Imports map[string]Import // by local name
	Root    string            // of the paths in the source map

	code, sourceMap []byte
	restore         func() error // brings those two back, if they were shed
	parseMap        sync.Once
	mappings        *sourcemap.Consumer
}

// An Import is one export, or "*" for all, of a chunk or a provided module.
type Import struct{ From, Name string }

// moduleSyntax matches import and export statements as esbuild prints them.
var moduleSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(?:import (?:([^;"]+) from )?"([^"]+)";|export \{([^}]*)\};|export default )`)
})

// convert replaces import and export statements and keeps all else at its line and column.
func (c *Chunk) convert(module string) *Error {
	c.Imports = map[string]Import{}
	var body, exports strings.Builder
	if strings.HasPrefix(module, "#!") {
		module = "//" + module
	}
	for module != "" {
		var match []string
		if strings.HasPrefix(module, "import ") || strings.HasPrefix(module, "export ") {
			match = moduleSyntax().FindStringSubmatch(module)
		}
		if match == nil {
			line, rest, _ := strings.Cut(module, "\n")
			body.WriteString(line + "\n")
			module = rest
			continue
		}
		module = module[len(match[0]):]
		body.WriteString(strings.Repeat("\n", strings.Count(match[0], "\n")))
		switch {
		case match[2] != "":
			c.addImports(match[1], match[2])
		case match[0] == "export default ":
			body.WriteString("var $$default =")
			exports.WriteString("default: $$default,")
		default:
			for local, exported := range aliases(match[3]) {
				fmt.Fprintf(&exports, "get %s() { return %s },", exported, local)
			}
		}
	}

	async, await, loads := "", "", ""
	if c.Async {
		async, await = "async", "await"
	}
	for _, needed := range c.Needs {
		loads += fmt.Sprintf("%s %s(%q);", await, LoadName, needed)
	}
	c.code = fmt.Appendf(nil, "(function ($$imports) { with ($$imports) return %s function () { 'use strict'; %s\n%sreturn {%s} } })",
		async, loads, &body, &exports)
	return c.renameDynamicImports()
}

// addImports reads the clause of an import statement: `a, { b as c }` or `* as d`.
func (c *Chunk) addImports(clause, from string) {
	if strings.HasPrefix(from, "./") && strings.HasSuffix(from, ".js") {
		c.Needs = append(c.Needs, from)
	}
	whole, named, _ := strings.Cut(strings.TrimSuffix(clause, "}"), "{")
	for name, local := range aliases(whole) {
		if name != "*" {
			name = "default"
		}
		c.Imports[local] = Import{from, name}
	}
	for name, local := range aliases(named) {
		c.Imports[local] = Import{from, name}
	}
}

// aliases yields (a, a) and (b, c) for "a, b as c".
func aliases(list string) func(yield func(name, alias string) bool) {
	return func(yield func(name, alias string) bool) {
		for item := range strings.SplitSeq(list, ",") {
			if words := strings.Fields(item); len(words) > 0 && !yield(words[0], words[len(words)-1]) {
				return
			}
		}
	}
}

// renameDynamicImports lets goja's parser, which stumbles on each import(), tell the real ones
// from those in strings.
func (c *Chunk) renameDynamicImports() *Error {
	for c.Mentions("import(") {
		_, err := parser.ParseFile(nil, "", c.code, 0, parser.WithDisableSourceMaps)
		var failures parser.ErrorList
		if !errors.As(err, &failures) {
			break
		}
		code := bytes.Clone(c.code)
		for _, failure := range failures {
			if bytes.HasPrefix(c.code[min(failure.Offset, len(code)):], []byte("import(")) {
				copy(code[failure.Offset:], ImportName)
			}
		}
		if bytes.Equal(code, c.code) {
			return c.failure(err)
		}
		c.code = code
	}
	return nil
}

// Mentions reports whether the chunk's code contains text.
func (c *Chunk) Mentions(text string) bool { return bytes.Contains(c.code, []byte(text)) }

// Compile compiles the chunk for goja, under the name that its stack frames will have.
func (c *Chunk) Compile(name string) (*goja.Program, error) {
	if c.restore != nil {
		if err := c.restore(); err != nil {
			return nil, err
		}
	}
	tree, err := parser.ParseFile(nil, name, c.code, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, c.failure(err)
	}
	program, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, c.failure(err)
	}
	return program, nil
}

func (c *Chunk) failure(err error) *Error {
	failure := &Error{Message: err.Error()}
	var parsing parser.ErrorList
	var compiling *goja.CompilerSyntaxError
	if errors.As(err, &parsing) {
		at := parsing[0].File.Position(parsing[0].Offset)
		failure.Message = parsing[0].Message
		failure.Position, _ = c.Source(at.Line, at.Column)
	} else if errors.As(err, &compiling) && compiling.File != nil {
		at := compiling.File.Position(compiling.Offset)
		failure.Message = compiling.Message
		failure.Position, _ = c.Source(at.Line, at.Column)
	}
	return failure
}

// Source maps a position in the compiled chunk to the author's source.
func (c *Chunk) Source(line, column int) (Position, bool) {
	c.parseMap.Do(func() {
		if c.restore == nil || c.restore() == nil {
			c.mappings, _ = sourcemap.Parse("", c.sourceMap)
		}
	})
	if c.mappings == nil {
		return Position{}, false
	}
	const headerLines = 1
	file, _, line, column, ok := c.mappings.Source(line-headerLines, column-1)
	if !ok || file == "" {
		return Position{}, false
	}
	if unescaped, err := url.PathUnescape(file); err == nil {
		file = unescaped
	}
	return Position{sourcePath(c.Root, file), line, column + 1}, true
}
