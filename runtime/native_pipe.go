package runtime

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	goruntime "runtime"
)

// A pipe is a stream of bytes that JavaScript reads or writes a piece at a time.
type pipe struct {
	io.Reader
	io.Writer
	close func()
}

func (*pipe) isHandle() {}

// newPipe calls release when the pipe is closed, when ctx ends, or when JavaScript drops it unread.
func newPipe(ctx context.Context, reader io.Reader, writer io.Writer, release func()) *pipe {
	stop := context.AfterFunc(ctx, release)
	p := &pipe{reader, writer, func() { stop(); release() }}
	goruntime.AddCleanup(p, func(closePipe func()) { closePipe() }, p.close)
	return p
}

// read gives no bytes at the end of the stream.
func (p *pipe) read() ([]byte, error) {
	var buffer [32 << 10]byte
	n, err := io.ReadAtLeast(p, buffer[:], 1)
	if err != nil {
		p.close()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, os.ErrClosed) {
		err = nil
	}
	return bytes.Clone(buffer[:n]), err
}

func (p *pipe) write(data []byte) error {
	defer goruntime.KeepAlive(p)
	_, err := p.Write(data)
	return err
}
