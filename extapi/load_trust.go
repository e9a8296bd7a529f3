package extapi

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glrs/core/config"
	"glrs/core/files"
	"glrs/core/text"
	"glrs/core/trust"
	"glrs/extapi/discover"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
	"glrs/runtime"
)

func openTrust(places config.Places) *trust.Project {
	return trust.Open(filepath.Join(places.Data, "trust"), places.Root)
}

// offerTrust tells the user what of the project was skipped and, if they can
// be asked, lets them trust it. It reports whether they did.
func (h *Host) offerTrust(ctx context.Context) (granted bool, err error) {
	s := h.suite()
	withheld := s.reviewConfig()
	var skipped []string
	for _, layer := range h.setup.Load().layers {
		if keys := withheld[layer]; keys != nil {
			skipped = append(skipped, fmt.Sprintf("%s (%s)", h.relative(layer.File), strings.Join(keys, ", ")))
		}
	}
	for _, c := range s.candidates() {
		if c.untrusted() && !c.told.Swap(true) {
			skipped = append(skipped, h.relative(c.Path))
		}
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(h.wanted.take()))) {
		skipped = append(skipped, h.relative(file))
	}
	if len(skipped) == 0 {
		return false, nil
	}
	granted, err = h.askTrust(ctx, "Trust this project? Its extensions and settings can do all that you can.", skipped)
	if granted && !h.trust.Whole() {
		_, err = h.TrustFiles()
	} else if !granted && err == nil {
		h.warn(fmt.Errorf("skipped as not trusted: %s. Run `glrs trust` to allow, or pass --trust for one run",
			strings.Join(skipped, ", ")))
	}
	return granted, err
}

// offerChanged asks about the project's extensions that were saved while glrs
// ran, and puts in found a new reading of each that the user trusts.
func (h *Host) offerChanged(ctx context.Context, found []*candidate) error {
	for i, c := range found {
		if !c.untrusted() || c.told.Load() {
			continue
		}
		// It may have been trusted since, here or by another glrs.
		h.trust.Reread()
		c = h.examine(c.Source)
		if found[i] = c; !c.untrusted() {
			continue
		}
		c.told.Store(true)
		granted, err := h.askTrust(ctx, "Trust this extension's new files? It can do all that you can.", []string{h.relative(c.Path)})
		if err != nil {
			return err
		}
		if !granted {
			h.announce(c.Name, "skipped", errors.New("this version is not trusted. The user can allow it with /reload or `glrs trust`"))
			continue
		}
		// What was there when the user was asked, if it had been read.
		module := c.module
		if module == nil {
			module, err = c.Compile(h.compiler)
		}
		if err != nil {
			h.announce(c.Name, "not loaded", err)
			continue
		}
		if err := h.trust.Grant(map[string]string{c.Path: module.Digest}); err != nil {
			return err
		}
		found[i] = h.examine(c.Source)
	}
	return nil
}

// askTrust reports whether the user trusts some files. If they trust the whole folder, it records that.
func (h *Host) askTrust(ctx context.Context, title string, files []string) (granted bool, err error) {
	answer, err := h.ask(ctx, ui.Question{
		Title: title,
		Body:  text.Lines(strings.Join(files, "\n"), text.Highlight),
		Choices: []ui.Choice{
			{Value: "no", Label: "No, go on without them", Key: "n", Effect: ui.Denies},
			{Value: "files", Label: "Yes, these files as they are now", Key: "y", Effect: ui.Allows},
			{Value: "folder", Label: "Always, this folder and whatever it comes to hold", Key: "a", Effect: ui.AllowsAlways},
		},
	})
	switch {
	case err != nil || answer == nil || answer.Value == "no":
		return false, err
	case answer.Value == "folder":
		return true, h.trust.GrantFolder()
	}
	return true, nil
}

// Trust returns the record of what is trusted in the project.
func (h *Host) Trust() *trust.Project { return h.trust }

// TrustFiles trusts the project's config, extensions and definitions as they are now, and
// returns their paths. It runs none of them. An extension that does not
// compile is reported and left out.
func (h *Host) TrustFiles() (trusted []string, err error) {
	layers, err := config.Read(h.Places)
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for _, layer := range layers {
		if !layer.Trusted {
			layer.Trusted, digests[layer.File] = true, layer.Digest
			trusted = append(trusted, h.relative(layer.File))
		}
	}
	merged, err := layers.Merge()
	if err != nil {
		return nil, err
	}
	sources, _ := discover.Enabled(h.Places, merged)
	for _, src := range sources {
		if !src.Project {
			continue
		}
		module, err := src.Compile(h.compiler)
		if err != nil {
			h.warn(fmt.Errorf("[extension %s] not trusted, as it does not compile: %w", src.Name, err))
			continue
		}
		digests[src.Path] = module.Digest
		trusted = append(trusted, h.relative(src.Path))
	}
	for _, file := range discover.Definitions(h.Places.Root) {
		if digest := digestOf(file); digest != "" {
			digests[file] = digest
			trusted = append(trusted, h.relative(file))
		}
	}
	return trusted, h.trust.Grant(digests)
}

// TrustOwn trusts an extension that glrs itself has just written into the project.
func TrustOwn(places config.Places, entry string) error {
	module, err := runtime.NewCompiler("").Compile(entry)
	if err != nil {
		return err
	}
	return openTrust(places).Grant(map[string]string{entry: module.Digest})
}

// relative shortens a path that is inside the project.
func (h *Host) relative(path string) string {
	if inside, ok := files.Root(h.Places.Root).Inside(path); ok {
		return inside
	}
	return path
}

// vouch lets project_trust handlers stop the run. With any of them registered,
// one must answer "trusted" and none anything else. They can only narrow trust.
func (s *suite) vouch(ctx context.Context) error {
	if !s.handled(projectTrust) {
		return nil
	}
	root, verdict := s.host.Places.Root, "deferred"
	err := s.consult(ctx, projectTrust, func() any { return fields{"root": root} }, func(result arg.Value) bool {
		if result.Missing() {
			return false
		}
		verdict = result.String()
		return verdict != "trusted"
	})
	if err == nil && verdict != "trusted" {
		err = fmt.Errorf("glrs does not start in %s: an extension's project_trust handler says %q", root, verdict)
	}
	return err
}

const maxDefinition = 1 << 20

// digestOf returns "" for what cannot be a definition.
func digestOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxDefinition {
		return ""
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}
