package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockWait is how long another process may take over its own change.
const lockWait = 10 * time.Second

// Locked runs change while nobody else holds the lock at path, which it makes if need be.
// The lock dies with the process.
func Locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(path, flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another glrs, perhaps a suspended one, has held %s for %s", path, lockWait)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
