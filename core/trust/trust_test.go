package trust

import (
	"strconv"
	"sync"
	"testing"
)

func TestGrantsAtOnceAreAllKept(t *testing.T) {
	dir, root := t.TempDir(), t.TempDir()
	var all sync.WaitGroup
	for i := range 12 {
		all.Go(func() {
			if err := Open(dir, root).Grant(map[string]string{strconv.Itoa(i): "digest"}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for i := range 12 {
		if !Open(dir, root).Trusts(strconv.Itoa(i), "digest") {
			t.Errorf("file %d is not trusted", i)
		}
	}
}
