// Zodgen writes zod/zod.txt and zod/LICENSE from a pinned release of zod. It needs npm.
//
// The library is bundled and then cut into its top-level declarations, one to a line, so that the
// runtime can compile only those that a program reaches. A line is a name, a tab, and one of:
//
//	=expression    its value
//	*a:x,b:y       a module namespace, whose export a is the declaration x
//
// The line named "exports" is the package itself, and "setup" is its top-level statements.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
)

const version = "4.6.7"

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	dir, err := os.MkdirTemp("", "zodgen")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("npm", "install", "--ignore-scripts", "--prefix", dir, "zod@"+version).CombinedOutput(); err != nil {
		return fmt.Errorf("npm install: %w\n%s", err, out)
	}
	result := api.Build(api.BuildOptions{
		Stdin:            &api.StdinOptions{Contents: `import * as zod from "zod"; globalThis.exported = zod`, ResolveDir: dir},
		Bundle:           true,
		Format:           api.FormatESModule,
		Target:           api.ES2022,
		MinifyWhitespace: true,
		Supported:        map[string]bool{"template-literal": false}, // they may span lines
	})
	if len(result.Errors) > 0 {
		return errors.New(result.Errors[0].Text)
	}
	lines, err := split(string(result.OutputFiles[0].Contents))
	if err != nil {
		return err
	}
	licence, err := os.ReadFile(filepath.Join(dir, "node_modules", "zod", "LICENSE"))
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile("zod/zod.txt", lines, 0o644), os.WriteFile("zod/LICENSE", licence, 0o644))
}

func split(code string) ([]byte, error) {
	program, err := parser.ParseFile(nil, "", code, 0)
	if err != nil {
		return nil, err
	}
	var names []string
	values, setup := map[string]string{}, ""
	declare := func(name, value string) {
		if _, seen := values[name]; !seen {
			names = append(names, name)
		}
		values[name] = value
	}
	// A node's own range leaves out parentheses at its edges, so a statement runs up to the next.
	offset := 0
	for _, statement := range program.Body {
		end := int(statement.Idx1()) - 1
		for end < len(code) && strings.ContainsRune(");", rune(code[end])) {
			if end++; code[end-1] == ';' {
				break
			}
		}
		text := strings.TrimSuffix(code[offset:end], ";")
		offset = end

		switch statement := statement.(type) {
		case *ast.FunctionDeclaration:
			declare(statement.Function.Name.Name.String(), "="+text)
		case *ast.VariableStatement:
			if len(statement.List) != 1 {
				return nil, fmt.Errorf("more than one variable in %.80s", text)
			}
			name, value, _ := strings.Cut(strings.TrimPrefix(text, "var "), "=")
			if name == "allProcessors" { // a table that is only read, of which a schema needs a few
				declare(name, "*"+strings.Trim(value, "{}"))
			} else {
				declare(name, "="+cmp.Or(value, "undefined"))
			}
		default:
			if arguments, ok := strings.CutPrefix(text, "__export("); ok {
				name, getters, _ := strings.Cut(arguments, ",")
				declare(name, "*"+strings.ReplaceAll(strings.Trim(getters, "{})"), "()=>", ""))
			} else if name, ok := strings.CutPrefix(text, "globalThis.exported="); ok {
				declare("exports", "="+name)
			} else {
				setup += text + ";"
			}
		}
	}
	declare("setup", "=(()=>{"+setup+"})()")

	var lines bytes.Buffer
	for _, name := range names {
		fmt.Fprintf(&lines, "%s\t%s\n", name, values[name])
	}
	return lines.Bytes(), nil
}
