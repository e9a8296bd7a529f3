package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"
)

// embedded is the esbuild namespace of files from Request.FS, and the prefix of their positions.
const embedded = "builtin"

func extensions() []string {
	return []string{".ts", ".tsx", ".mts", ".js", ".mjs", ".cjs", ".jsx", ".json"}
}

// sources finds and reads the files of one build, and remembers what the build depended on.
type sources struct {
	request Request
	root    string

	mu     sync.Mutex
	inputs map[string]string // path → hash of the bytes compiled
	probes map[string]string // the same for files that decide what an import means; "" if absent
}

func newSources(request Request) *sources {
	root := filepath.Dir(request.Entry)
	if request.FS != nil {
		root = filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	}
	return &sources{request: request, root: root, inputs: map[string]string{}, probes: map[string]string{}}
}

func (r Request) read(name string) ([]byte, error) {
	if r.FS != nil {
		return fs.ReadFile(r.FS, name)
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	} else if err == nil && info.Size() > maxSource {
		return nil, fmt.Errorf("%s is over %d MiB: read data of that size with node:fs", name, maxSource>>20)
	}
	return os.ReadFile(name)
}

// hash gives "" for a file that cannot be read.
func (r Request) hash(name string) string {
	data, err := r.read(name)
	if err != nil {
		return ""
	}
	return hash(data)
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// probe reports whether a file exists, and makes the cached bundle depend on that and its content.
func (s *sources) probe(name string) bool {
	sum := s.request.hash(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.probes[name] = sum
	return sum != ""
}

// find gives the file that a relative import of name means, or "".
func (s *sources) find(name, separator string) string {
	candidates := []string{name}
	for _, stem := range []string{name, name + separator + "index"} {
		for _, extension := range extensions() {
			candidates = append(candidates, stem+extension)
		}
	}
	if stem, ok := strings.CutSuffix(name, ".js"); ok {
		candidates = append(candidates, stem+".ts")
	}
	if i := slices.IndexFunc(candidates, s.probe); i >= 0 {
		return candidates[i]
	}
	return ""
}

func (s *sources) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	specifier, onDisk := args.Path, s.request.FS == nil
	relative := strings.HasPrefix(specifier, ".")
	_, provided := s.request.Provided(specifier)
	switch {
	case args.Kind == api.ResolveEntryPoint && onDisk:
		return api.OnResolveResult{Path: specifier}, nil
	case args.Kind == api.ResolveEntryPoint:
		return api.OnResolveResult{Path: specifier, Namespace: embedded}, nil
	case provided && (!onDisk || isNodeModule(specifier) || !s.installed(specifier, args.ResolveDir)):
		return api.OnResolveResult{Path: specifier, External: true, SideEffects: api.SideEffectsFalse}, nil
	case isNodeModule(specifier) && args.Kind != api.ResolveJSImportStatement:
		// Packages try for optional modules, so these fail when they are reached.
		return api.OnResolveResult{Path: specifier, External: true}, nil
	case isNodeModule(specifier), !onDisk && !relative:
		return api.OnResolveResult{}, errors.New(Unavailable(specifier))
	case !onDisk:
		if found := s.find(path.Join(path.Dir(args.Importer), specifier), "/"); found != "" {
			return api.OnResolveResult{Path: found, Namespace: embedded}, nil
		}
		return api.OnResolveResult{}, fmt.Errorf("there is no file %q", specifier)
	case relative && !strings.Contains(args.Importer, "node_modules"):
		// Left to esbuild, this would heed the package.json of a surrounding project.
		if found := s.find(filepath.Join(args.ResolveDir, specifier), string(filepath.Separator)); found != "" {
			found, err := filepath.EvalSymlinks(found)
			return api.OnResolveResult{Path: found}, err
		}
	case !relative:
		s.installed(specifier, args.ResolveDir)
	}
	return api.OnResolveResult{}, nil // esbuild follows Node's rules
}

// installed reports whether the extension has the package, in dir or above it as far as the
// entry's folder. A copy that belongs to a surrounding project is not the extension's own.
func (s *sources) installed(specifier, dir string) bool {
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	for own := true; ; dir = filepath.Dir(dir) {
		if s.probe(filepath.Join(dir, "node_modules", name, "package.json")) {
			return own
		}
		if own = own && dir != s.root; dir == filepath.Dir(dir) {
			return false
		}
	}
}

func isNodeModule(specifier string) bool {
	const names = `assert async_hooks buffer child_process cluster console constants crypto dgram
		diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks
		process querystring readline repl stream string_decoder timers tls tty url util v8 vm wasi
		worker_threads zlib bun`
	name, _, _ := strings.Cut(specifier, "/")
	return strings.HasPrefix(name, "node:") || strings.HasPrefix(name, "bun:") ||
		!strings.HasSuffix(specifier, "/") && slices.Contains(strings.Fields(names), name)
}

func (s *sources) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	loader, err := loaderOf(args)
	if err != nil {
		return api.OnLoadResult{}, err
	}
	data, err := s.request.read(args.Path)
	if err != nil {
		return api.OnLoadResult{}, err
	}
	s.mu.Lock()
	s.inputs[args.Path] = hash(data)
	s.mu.Unlock()

	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return api.OnLoadResult{}, fmt.Errorf("%s is UTF-16; save it as UTF-8", filepath.Base(args.Path))
	}
	if loader != api.LoaderText && tooDeep(data) {
		return api.OnLoadResult{}, fmt.Errorf("%s has brackets nested more than %d deep", filepath.Base(args.Path), maxBrackets)
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if loader != api.LoaderText && loader != api.LoaderJSON && s.request.FS == nil {
		text = withOwnPath(text, args.Path, loader)
	}
	return api.OnLoadResult{Contents: &text, Loader: loader}, nil
}

func loaderOf(args api.OnLoadArgs) (api.Loader, error) {
	if args.With["type"] == "text" {
		return api.LoaderText, nil
	}
	switch strings.ToLower(path.Ext(args.Path)) {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS, nil
	case ".tsx":
		return api.LoaderTSX, nil
	case ".js", ".mjs", ".cjs":
		return api.LoaderJS, nil
	case ".jsx":
		return api.LoaderJSX, nil
	case ".json":
		return api.LoaderJSON, nil
	case ".md", ".txt":
		return api.LoaderText, nil
	}
	return 0, fmt.Errorf("cannot import %s: glrs loads TypeScript, JavaScript, JSON, .md and .txt files", filepath.Base(args.Path))
}

// withOwnPath fills in import.meta, __dirname and __filename, which differ from file to file.
func withOwnPath(text, file string, loader api.Loader) string {
	if !strings.Contains(text, "import.meta") && !strings.Contains(text, "__dirname") && !strings.Contains(text, "__filename") {
		return text
	}
	dir := filepath.Dir(file)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	meta := map[string]string{"url": address.String(), "dirname": dir, "dir": dir, "filename": file, "path": file}
	result := api.Transform(text, api.TransformOptions{
		Loader:         loader,
		Sourcefile:     filepath.Base(file),
		Sourcemap:      api.SourceMapInline,
		SourcesContent: api.SourcesContentExclude,
		Define:         map[string]string{"import.meta": literal(meta), "__dirname": literal(dir), "__filename": literal(file)},
	})
	if len(result.Errors) > 0 {
		return text // the build reports them
	}
	return string(result.Code)
}

func literal(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func (s *sources) digest() (digest string, onDisk []string) {
	var listing []byte
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		relative, err := filepath.Rel(filepath.Dir(s.request.Entry), name)
		if err != nil {
			relative = name
		}
		listing = fmt.Appendf(listing, "%s %q\n", s.inputs[name], filepath.ToSlash(relative))
		if s.request.FS == nil {
			onDisk = append(onDisk, name)
		}
	}
	return hash(listing), onDisk
}

func (s *sources) display(name string) string {
	if s.request.FS != nil {
		return embedded + ":" + name
	}
	return name
}

func (s *sources) failure(message api.Message) *Error {
	failure := &Error{Position: Position{File: s.display(s.request.Entry)}, Message: message.Text}
	failure.Inputs = slices.AppendSeq(slices.Collect(maps.Keys(s.inputs)), maps.Keys(s.probes))
	if strings.HasPrefix(message.Text, `Could not resolve "`) && !strings.HasPrefix(message.Text, `Could not resolve ".`) {
		failure.Message += "; install it in the extension's own node_modules, or use `import type` if only its types are needed"
	}
	if at := message.Location; at != nil {
		before := at.LineText[:min(at.Column, len(at.LineText))]
		failure.Position = Position{sourcePath(s.root, at.File), at.Line, utf8.RuneCountInString(before) + 1}
	}
	return failure
}

// sourcePath makes a file name from esbuild absolute, unless it is an embedded one.
func sourcePath(root, name string) string {
	if strings.HasPrefix(name, embedded+":") || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(root, name)
}
