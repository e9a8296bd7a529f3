package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"
)

// countLimit is the size of the largest file whose lines are all counted.
const countLimit = 256 << 20

// A Range chooses part of a text file. Zero values mean the start, and as much
// as fits in 1 MiB.
type Range struct {
	// Offset is the number of the first line, from 1, and Limit a count of lines.
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
	// Column is the byte, from 1, at which each line is taken up.
	Column       int `json:"column"`
	MaxLineBytes int `json:"maxLineBytes"`
	MaxBytes     int `json:"maxBytes"`
	// Pipes lets the path be a pipe, which takes as long as its writer does.
	Pipes bool `json:"pipes"`
}

// An Excerpt is what [Root.Read] found: lines or an image.
type Excerpt struct {
	// Lines are valid UTF-8 and have no line endings.
	Lines []string `json:"lines"`
	// Ending is LF, or CR for a text whose lines end in that alone.
	Ending string `json:"ending"`
	// Cuts lists the lines that go on beyond what Lines holds.
	Cuts []Cut `json:"cuts"`
	// More says that lines follow. Total counts all of them, or is zero for a
	// file too large for that.
	More  bool `json:"more"`
	Total int  `json:"total"`
	// Replaced says that U+FFFD stands for bytes that are not UTF-8.
	Replaced bool   `json:"replaced"`
	Image    *Image `json:"image,omitempty"`
}

// A Cut gives the Column at which the rest of a Line of Length bytes begins.
type Cut struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Length int `json:"length"`
}

// Read returns part of the text file at path, or the image that it holds.
func (r Root) Read(ctx context.Context, path string, want Range) (Excerpt, error) {
	var excerpt Excerpt
	place, err := r.locate(ctx, path)
	if err == nil && want.Pipes && isPipe(r.Abs(path)) {
		excerpt, err = readPipe(ctx, r.Abs(path), want)
	} else if err == nil {
		excerpt, err = read(ctx, place, want)
	}
	if err != nil {
		return Excerpt{}, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	return excerpt, nil
}

// read takes a resolved path.
func read(ctx context.Context, path string, want Range) (Excerpt, error) {
	info, err := statRegular(path)
	if err != nil {
		return Excerpt{}, err
	}
	f, err := openResolved(path, os.O_RDONLY)
	if err != nil {
		return Excerpt{}, err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	excerpt, err := readFrom(f, want, info.Size() <= countLimit)
	if errors.Is(err, errBinary) {
		err = fmt.Errorf("it is a binary file of %d bytes, %w", info.Size(), err)
	}
	return excerpt, cmp.Or(ctx.Err(), err)
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// readPipe works in a goroutine, since nothing interrupts the wait for a writer.
func readPipe(ctx context.Context, path string, want Range) (Excerpt, error) {
	var excerpt Excerpt
	done := make(chan error, 1)
	go func() {
		f, err := os.Open(path)
		if err == nil {
			defer f.Close()
			excerpt, err = readFrom(io.LimitReader(f, countLimit), want, false)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return excerpt, err
	case <-ctx.Done():
		return Excerpt{}, ctx.Err()
	}
}

var errBinary = errors.New("neither text nor a PNG, JPEG, GIF or WebP image")

// readFrom reads on to the end only to count the lines.
func readFrom(f io.Reader, want Range, count bool) (Excerpt, error) {
	in := bufio.NewReaderSize(f, 64<<10)
	start, _ := in.Peek(sniffLen) // An error comes again with the next read.
	if imageType(start) != "" {
		image, err := ReadImage(in)
		return Excerpt{Lines: []string{}, Ending: "\n", Cuts: []Cut{}, Image: image}, err
	}
	mark, utf16 := marked(start)
	_, _ = in.Discard(len(mark))
	if utf16 != nil {
		in = bufio.NewReaderSize(utf16.NewDecoder().Reader(in), in.Size())
	}
	if start, _ = in.Peek(sniffLen); isBinary(start) {
		return Excerpt{}, errBinary
	}
	ending := "\n"
	if endsInCR(start) {
		ending, in = "\r", bufio.NewReaderSize(crAsLF{in}, in.Size())
	}
	excerpt, err := readLines(in, want, count)
	excerpt.Ending = ending
	return excerpt, err
}

func readLines(in *bufio.Reader, want Range, count bool) (Excerpt, error) {
	first, skip := max(want.Offset, 1), max(want.Column, 1)-1
	room := cmp.Or(max(want.MaxBytes, 0), 1<<20)
	width := min(cmp.Or(max(want.MaxLineBytes, 0), room), room)

	seen, err := skipLines(in, first-1)
	if err != nil {
		return Excerpt{}, err
	}
	out := Excerpt{Lines: []string{}, Cuts: []Cut{}}
	for room > 0 && (want.Limit <= 0 || len(out.Lines) < want.Limit) {
		part, length, err := readLine(in, skip, width+utf8.UTFMax)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Excerpt{}, err
		}
		seen++
		shown := clip(part, width)
		line := strings.ToValidUTF8(string(shown), "\uFFFD")
		if room -= len(line) + 1; room < 0 && len(out.Lines) > 0 {
			out.More = true
			break
		}
		if len(shown) < len(part) {
			out.Cuts = append(out.Cuts, Cut{Line: seen, Column: skip + len(shown) + 1, Length: length})
		}
		out.Lines = append(out.Lines, line)
		out.Replaced = out.Replaced || line != string(shown)
	}
	if len(out.Lines) == 0 && first > 1 {
		return Excerpt{}, fmt.Errorf("offset %d is past its end: it has %d line(s)", first, seen)
	}
	if _, err := in.Peek(1); err == nil {
		if out.More = true; !count {
			return out, nil
		}
	}
	rest, err := skipLines(in, countLimit)
	out.Total = seen + rest
	return out, err
}

// skipLines passes over up to n lines and returns how many there were.
func skipLines(in *bufio.Reader, n int) (int, error) {
	skipped, unfinished := 0, 0
	for skipped < n {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return skipped + unfinished, nil
		} else if err != nil {
			return 0, err
		}
		chunk, _ := in.Peek(in.Buffered())
		ends := bytes.Count(chunk, newline)
		if skipped+ends >= n {
			for ; skipped < n-1; skipped++ {
				_, _ = in.ReadSlice('\n')
			}
			_, err := in.ReadSlice('\n')
			return n, err
		}
		skipped, unfinished = skipped+ends, 0
		if chunk[len(chunk)-1] != '\n' {
			unfinished = 1
		}
		_, _ = in.Discard(len(chunk))
	}
	return skipped, nil
}

// readLine consumes one line of any length, and returns up to width bytes of
// it that follow the first skip.
func readLine(in *bufio.Reader, skip, width int) (part []byte, length int, err error) {
	for more := true; more; {
		var piece []byte
		if piece, more, err = in.ReadLine(); err != nil {
			if length > 0 && errors.Is(err, io.EOF) {
				break
			}
			return nil, 0, err
		}
		wanted := piece[min(max(skip-length, 0), len(piece)):]
		part = append(part, wanted[:min(width-len(part), len(wanted))]...)
		length += len(piece)
	}
	return part, length, nil
}

// clip returns at most n bytes of text, without splitting a character.
func clip(text []byte, n int) []byte {
	return text[:charStart(text, n)]
}

// charStart returns the offset of the character that holds byte i.
func charStart(text []byte, i int) int {
	if i >= len(text) {
		return len(text)
	}
	for start := i; start >= 0 && start > i-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			return start
		}
	}
	return i
}
