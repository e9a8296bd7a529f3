package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Cache keeps one file for each entry point. It is used only while every file that the build
// looked at has the same content, so it can cost time but never change a result.
type Cache struct {
	Dir string // empty for no cache
}

// A record is the head of a cache file. The code and source map of each chunk follow it, and a
// checksum of all those goes before it, with NUL, which esbuild escapes, between the parts.
type record struct {
	Builder string
	Files   map[string]string // path → hash, "" if absent
	Bundle  *Bundle
}

// builder tells this binary from others, whose output may differ.
var builder = sync.OnceValue(func() string {
	path, _ := os.Executable()
	executable, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer executable.Close()
	// The linker writes the build's id near the start. Packagers give every version the same time.
	start := make([]byte, 32<<10)
	_, _ = executable.Read(start)
	info, err := executable.Stat()
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), checksum(start))
})

// Build gives the request's bundle, from the cache if it can. It is safe from many goroutines.
func (c Cache) Build(request Request) (*Bundle, error) {
	if request.FS == nil {
		entry, err := filepath.Abs(request.Entry)
		if err == nil {
			entry, err = filepath.EvalSymlinks(entry)
		}
		if err != nil {
			return nil, &Error{Position: Position{File: request.Entry}, Message: err.Error()}
		}
		request.Entry = entry
	}
	file := filepath.Join(c.Dir, hash([]byte(request.Entry))[:32])
	if c.Dir != "" {
		if cached := read(file, request); cached != nil {
			if request.inBinary() {
				cached.again = func() (*Bundle, error) { return c.Build(request) }
			}
			return cached, nil
		}
	}
	built, src, err := build(request)
	if err == nil && c.Dir != "" {
		maps.Copy(src.probes, src.inputs)
		if request.inBinary() && builder() != "" {
			clear(src.probes) // They change only with the builder.
		}
		_ = write(file, record{builder(), src.probes, built})
	}
	return built, err
}

// Shed frees the code and source maps, most of which no run needs, if the very same can be
// read again on demand. It must come before the bundle is shared.
func (b *Bundle) Shed() {
	if b.again == nil {
		return
	}
	again := sync.OnceValues(b.again)
	for _, chunk := range b.Chunks {
		chunk.code, chunk.sourceMap = nil, nil
		chunk.restore = sync.OnceValue(func() error {
			whole, err := again()
			if err != nil {
				return err
			}
			at := slices.IndexFunc(whole.Chunks, func(other *Chunk) bool { return other.Name == chunk.Name })
			if at < 0 {
				return fmt.Errorf("%s is no longer in the cache; start glrs again", chunk.Name)
			}
			chunk.code, chunk.sourceMap = whole.Chunks[at].code, whole.Chunks[at].sourceMap
			return nil
		})
	}
}

func checksum(body []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)) }

func read(file string, request Request) *Bundle {
	data, err := os.ReadFile(file)
	parts := bytes.Split(data, []byte{0})
	if err != nil || len(parts) < 2 || string(parts[0]) != checksum(data[len(parts[0])+1:]) {
		return nil
	}
	var head record
	if json.Unmarshal(parts[1], &head) != nil || head.Builder != builder() || len(parts) != 2+2*len(head.Bundle.Chunks) {
		return nil
	}
	for name, sum := range head.Files {
		if request.hash(name) != sum {
			return nil
		}
	}
	for i, chunk := range head.Bundle.Chunks {
		chunk.code, chunk.sourceMap = parts[2+2*i], parts[3+2*i]
	}
	return head.Bundle
}

func write(file string, head record) error {
	body := []byte(literal(head))
	for _, chunk := range head.Bundle.Chunks {
		body = fmt.Appendf(body, "\x00%s\x00%s", chunk.code, chunk.sourceMap)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	// A reader that meets half a file finds the checksum wrong.
	return os.WriteFile(file, append([]byte(checksum(body)+"\x00"), body...), 0o600)
}
