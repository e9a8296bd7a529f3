package extapi

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"glrs/core/watch"
	"glrs/extapi/discover"
)

// watchFiles updates the extensions whenever one is saved, until the host closes.
func (h *Host) watchFiles() {
	w, err := watch.New()
	if err == nil {
		defer w.Close()
	}
	for again := false; err == nil && h.ctx.Err() == nil; {
		if again, err = w.Set(h.watched()); !again {
			select {
			case <-w.Changed:
			case <-h.updated:
				continue
			case <-h.ctx.Done():
				return
			}
		}
		h.updateOrWarn(h.ctx)
	}
	if err != nil {
		h.warn(fmt.Errorf("a saved extension will load only with your next message: %w", err))
	}
}

// rewatch tells the watcher that the extensions may stand on other files now.
func (h *Host) rewatch() {
	select {
	case h.updated <- struct{}{}:
	default:
	}
}

// watched lists the files that extensions are made of, and the places where one may appear.
func (h *Host) watched() (paths []string) {
	for _, dir := range discover.Folders(h.Places) {
		paths = append(paths, dir)
		listed, _ := os.ReadDir(dir)
		for _, item := range listed {
			if !item.Type().IsRegular() && !discover.IsAside(item.Name()) {
				paths = append(paths, filepath.Join(dir, item.Name()))
			}
		}
	}
	_ = h.alone(h.ctx, func() error {
		for _, c := range h.suite().candidates() {
			c.read()
			for _, path := range c.stamps.Paths() {
				if !strings.Contains(path, "node_modules") {
					paths = append(paths, path)
				}
			}
		}
		return nil
	})
	return paths
}
