package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// manPage sets the help of glrs and of each subcommand in roff, with three tables of the manual in docs.
func manPage(glrs program, docs string) (string, error) {
	help, err := glrs.run("--help")
	if err != nil {
		return "", err
	}
	var page roff
	summary, _, _ := strings.Cut(help, "\n")
	page.request("TH", `GLRS 1 "" glrs "User Commands"`)
	page.request("nh", "")
	page.request("ad", "l")
	page.request("SH", "NAME")
	page.text("glrs - " + summary)
	for _, part := range [][2]string{{"SYNOPSIS", "Usage:"}, {"OPTIONS", "Flags:"}, {"EXAMPLES", "Examples:"}} {
		page.request("SH", part[0])
		page.help(block(help, part[1]))
	}
	page.request("SH", "COMMANDS")
	if err := page.commands(glrs, nil, help); err != nil {
		return "", err
	}

	for _, from := range []struct{ section, file, column string }{
		{"EXIT STATUS", "cli.md", "Status"},
		{"ENVIRONMENT", "config.md", "Variable"},
		{"FILES", "config.md", "File"},
	} {
		doc, err := os.ReadFile(filepath.Join(docs, from.file))
		if err != nil {
			return "", err
		}
		rows := table(string(doc), from.column)
		if len(rows) == 0 {
			return "", fmt.Errorf("docs/%s has no table that starts with %q, from which %s is made", from.file, from.column, from.section)
		}
		page.request("SH", from.section)
		for _, row := range rows {
			page.item(row[0], strings.Join(row[1:], ". "))
		}
	}
	page.request("SH", "SEE ALSO")
	page.text("The manual is the docs folder that comes with glrs. In a session, type /help.")
	return page.String(), nil
}

// block returns the lines of a help text from under a heading to the next empty one.
func block(help, heading string) string {
	_, rest, _ := strings.Cut("\n"+help, "\n"+heading+"\n")
	lines, _, _ := strings.Cut(rest, "\n\n")
	return lines
}

// table returns the cells, as plain text, of the Markdown table that has this first column.
func table(doc, column string) (rows [][]string) {
	_, rest, _ := strings.Cut(doc, "\n| "+column+" |")
	lines, _, _ := strings.Cut(rest, "\n\n")
	lines = regexp.MustCompile(`\[(.*?)\]\(.*?\)`).ReplaceAllString(lines, "$1")
	plain := strings.NewReplacer("`", "", `\|`, "|", " | ", "\t", " |", "")
	for line := range strings.Lines(lines) {
		if cells, ok := strings.CutPrefix(strings.TrimSpace(line), "| "); ok {
			rows = append(rows, strings.Split(plain.Replace(cells), "\t"))
		}
	}
	return rows
}

// roff is a page under way.
type roff struct{ strings.Builder }

// commands adds a subsection for each command that a help text lists, and for theirs in turn.
func (r *roff) commands(glrs program, path []string, parent string) error {
	for line := range strings.Lines(block(parent, "Available Commands:")) {
		name, summary, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, summary := append(slices.Clip(path), name), strings.TrimSpace(summary)
		help, err := glrs.run(append(slices.Clip(path), "--help")...)
		if err != nil {
			return err
		}
		r.request("SS", escape("glrs "+strings.Join(path, " ")))
		r.text(summary)
		if block(help, "Available Commands:") == block(parent, "Available Commands:") {
			continue // it has no help of its own
		}
		// Leave out what each would repeat, and the commands below it, which get subsections.
		own := strings.TrimPrefix(help, summary+"\n")
		own = strings.Replace(own, "Available Commands:\n"+block(help, "Available Commands:"), "", 1)
		own, _, _ = strings.Cut(own, "\nUse \"glrs ")
		own = regexp.MustCompile(`(?m)^ +-h, --help .*\n`).ReplaceAllString(own, "")
		r.help(strings.TrimSuffix(strings.TrimRight(own, "\n"), "Flags:"))
		if err := r.commands(glrs, path, help); err != nil {
			return err
		}
	}
	return nil
}

// help adds a help text. A line in two columns becomes an item, an indented
// line stays a line, and the others are filled into paragraphs.
func (r *roff) help(text string) {
	fresh := true
	for line := range strings.Lines(text) {
		words := strings.TrimSpace(line)
		term, meaning, columns := strings.Cut(words, "  ")
		switch {
		case words == "":
			fresh = true
			continue
		case columns:
			r.item(term, strings.TrimSpace(meaning))
			continue
		case fresh:
			r.request("PP", "")
		case line[0] == ' ':
			r.request("br", "")
		}
		r.text(words)
		fresh = false
	}
}

func (r *roff) item(term, meaning string) {
	r.request("TP", "")
	r.WriteString(`\fB` + escape(term) + `\fR` + "\n")
	r.text(meaning)
}

func (r *roff) request(name, argument string) {
	r.WriteString(strings.TrimSpace("."+name+" "+argument) + "\n")
}

// text adds a line, which \& keeps from being read as a request.
func (r *roff) text(line string) { r.WriteString(`\&` + escape(line) + "\n") }

// escape keeps roff from reading backslashes, and from prettifying what users must type as it is.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, `"`, `\(dq`).Replace(text)
}
