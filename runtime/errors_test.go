package runtime

import (
	"errors"
	"testing"
	"time"
)

func TestCodeThatACloseCutsShortIsNotAtFault(t *testing.T) {
	b := newBench(t, time.Minute)
	failure := make(chan error)
	b.NewScope("main").Post(func() {
		b.Close()
		_, err := b.VM().RunString("for (;;);")
		failure <- b.Error(err)
	})
	if err := <-failure; !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}
