// Package mentions attaches what a message names as @path. [Attach] is all of it.
// It reads only inside the project, whatever links or dots a path has.
package mentions

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"glrs/core"
	"glrs/core/config"
	"glrs/core/files"
	"glrs/core/text"
)

const (
	maxMentions = 10
	// maxMentioned is how many characters of a file are attached, and maxListed how many paths of a folder.
	maxMentioned = 100_000
	maxListed    = 200
)

var mentionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)\(?@(?:"([^"\n]+)"|(\S+))`)
})

// Attach adds to a message the files, folders and images that it names as
// @path or @"a path". The input is good to send even with an error, which
// tells of each mention that stays plain text.
func Attach(ctx context.Context, places config.Places, in core.Input) (core.Input, error) {
	if !strings.Contains(in.Text, "@") {
		return in, nil
	}
	var attached, blocks, problems []string
	seen := map[string]bool{}
	for _, match := range mentionPattern().FindAllStringSubmatch(in.Text, -1) {
		word := match[1] + match[2]
		if seen[word] || strings.Trim(word, "@") == "" {
			continue
		}
		seen[word] = true
		path, err := mentioned(places, word)
		if slices.Contains(attached, path) {
			continue
		}
		if err == nil && len(attached) == maxMentions {
			err = fmt.Errorf("a message takes %d at most", maxMentions)
		}
		var block string
		if err == nil {
			block, err = attachment(ctx, places, path, &in)
		}
		if err != nil {
			problems = append(problems, fmt.Sprintf("@%s is not attached: %v", text.Clip(word, 80), err))
			continue
		}
		attached, blocks = append(attached, path), append(blocks, block)
	}
	if extra := len(problems) - 3; extra > 1 {
		problems = append(problems[:3], fmt.Sprintf("and neither are %d more", extra))
	}
	if blocks != nil {
		in.Attached = core.Paragraphs("<mentioned-files>\n"+strings.Join(blocks, "\n")+"\n</mentioned-files>", in.Attached)
	}
	if problems != nil {
		return in, errors.New(strings.Join(problems, "\n"))
	}
	return in, nil
}

// mentioned returns the path from the root that a word names, with or without
// the punctuation after it. It looks from the root, then from where glrs started.
func mentioned(places config.Places, word string) (string, error) {
	root, err := files.Resolve(places.Root)
	if err != nil {
		return "", err
	}
	for _, name := range []string{word, strings.TrimRight(word, ".,;:)?!")} {
		for _, from := range []string{places.Root, places.Cwd} {
			resolved, err := filepath.EvalSymlinks(files.Root(from).Abs(name))
			if err != nil || name == "" {
				continue
			}
			if inside, ok := files.Root(root).Inside(resolved); ok {
				return inside, nil
			}
			return "", errors.New("it is outside the project")
		}
	}
	return "", errors.New("the project has no such file")
}

// attachment returns what the model is told of a path, and adds an image to in.
func attachment(ctx context.Context, places config.Places, path string, in *core.Input) (string, error) {
	resolved, err := files.Resolve(places.Root)
	if err != nil {
		return "", err
	}
	root := files.Root(resolved)
	ctx = files.WithJudged(ctx, []string{root.Abs(path)})
	element := func(name, content string, cut bool) string {
		if cut {
			content += "\n[truncated]"
		}
		return fmt.Sprintf("<%s path=\"%s\">\n%s\n</%[1]s>", name, html.EscapeString(filepath.ToSlash(path)), content)
	}
	if info, err := os.Stat(root.Abs(path)); err == nil && info.IsDir() {
		listed, err := root.List(ctx, files.Scope{Path: path, Dotfiles: true})
		var paths []string
		for _, name := range listed[:min(len(listed), maxListed)] {
			paths = append(paths, filepath.ToSlash(filepath.Join(path, name)))
		}
		return element("directory", strings.Join(paths, "\n"), len(listed) > maxListed), err
	}
	excerpt, err := root.Read(ctx, path, files.Range{MaxBytes: maxMentioned * utf8.UTFMax})
	if excerpt.Image != nil {
		in.Images = append(in.Images, *excerpt.Image)
		return element("image", fmt.Sprintf("Image %d of this message.", len(in.Images)), false), nil
	}
	whole := strings.Join(excerpt.Lines, "\n")
	content := fmt.Sprintf("%.*s", maxMentioned, whole)
	return element("file", content, excerpt.More || len(excerpt.Cuts) > 0 || content != whole), err
}
