// Package builtin holds the first-party extensions, one folder each. They load
// as a user's own do, and use nothing but the public API.
package builtin

import "embed"

// Sources has a folder for each extension, with an index.ts in it.
//
//go:embed */*
var Sources embed.FS
