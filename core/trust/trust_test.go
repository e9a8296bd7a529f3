package trust

import (
	"os"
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

func TestALaterFormatTrustsNothing(t *testing.T) {
	dir, root := t.TempDir(), t.TempDir()
	for record, want := range map[string]bool{`{"version": 1, "folder": true}`: true, `{"version": 2, "folder": true}`: false} {
		if err := os.WriteFile(Open(dir, root).path(root), []byte(record), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Open(dir, root).Whole(); got != want {
			t.Errorf("%s gives trust: %v", record, got)
		}
	}
}
