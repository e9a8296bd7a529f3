package runtime

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/dop251/goja"

	"glrs/runtime/internal/bundle"
)

// A Compiler turns source files into Modules. It runs no code and is safe from many goroutines.
type Compiler struct {
	cache  bundle.Cache
	shims  sync.Map // name → *Module
	latest sync.Map // entry → *latest
}

// latest is the newest Module of an entry, which is given out until the source changes.
type latest struct {
	sync.Mutex
	*Module
}

// NewCompiler keeps its output in cacheDir, or nowhere if that is empty. An unwritable or damaged
// cache only costs time.
func NewCompiler(cacheDir string) *Compiler { return &Compiler{cache: bundle.Cache{Dir: cacheDir}} }

// A Module is a compiled file with all that it imports. Any number of runtimes may load it.
type Module struct {
	// Digest covers the entry-relative path and the compiled bytes of every input.
	Digest string
	// Inputs are the absolute paths of those files. A module from CompileFS has none.
	Inputs []string

	chunks map[string]compiledChunk
}

type compiledChunk struct {
	*bundle.Chunk
	name    string // in stack frames
	program func() (*goja.Program, error)
}

// Compile compiles a file on disk. Its errors are of type *Error.
func (c *Compiler) Compile(path string) (*Module, error) {
	return c.compile(bundle.Request{Entry: path})
}

// CompileFS compiles a file of fsys. Errors place it at "builtin:" and its path.
func (c *Compiler) CompileFS(fsys fs.FS, path string) (*Module, error) {
	return c.compile(bundle.Request{FS: fsys, Entry: path})
}

func (c *Compiler) compile(request bundle.Request) (*Module, error) {
	if request.Provided == nil {
		request.Provided = publicModule
	}
	found, _ := c.latest.LoadOrStore(request.Entry, &latest{})
	last := found.(*latest)
	last.Lock()
	defer last.Unlock()
	built, err := c.cache.Build(request)
	if err != nil {
		return nil, compileError(err, request)
	}
	if last.Module != nil && last.Digest == built.Digest && slices.Equal(last.Inputs, built.Inputs) {
		return last.Module, nil
	}
	m := &Module{Digest: built.Digest, Inputs: built.Inputs, chunks: map[string]compiledChunk{}}
	for _, chunk := range built.Chunks {
		name := request.Entry + "#" + built.Digest[:8] + "/" + chunk.Name
		m.chunks[chunk.Name] = compiledChunk{chunk, name, sync.OnceValues(func() (*goja.Program, error) {
			program, err := chunk.Compile(name)
			return program, compileError(err, request)
		})}
	}
	if err := m.prepare(bundle.EntryChunk); err != nil {
		return nil, err
	}
	built.Shed()
	last.Module = m
	return m, nil
}

// prepare compiles what loading will run at once, so that the loop need not.
func (m *Module) prepare(name string) error {
	chunk, ok := m.chunks[name]
	if !ok {
		return nil
	}
	if chunk.Mentions("z.object(") {
		prepareZod()
	}
	_, err := chunk.program()
	for _, needed := range chunk.Needs {
		if err == nil {
			err = m.prepare(needed)
		}
	}
	return err
}

// compileError falls back on the entry for a failure with no place of its own.
func compileError(err error, request bundle.Request) error {
	var failure *bundle.Error
	if !errors.As(err, &failure) {
		return err
	}
	failure.File = cmp.Or(failure.File, request.Entry)
	placed := errorAt(failure.Position, failure.Message)
	placed.Inputs = failure.Inputs
	return placed
}
