//go:build !unix

package plain

// keepNewlines has nothing to do here, where raw mode leaves output alone.
func keepNewlines(int) error { return nil }

// suspend has nothing to do here, where there are no jobs.
func suspend() {}
