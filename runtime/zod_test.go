package runtime

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
)

func TestZodAnswersAsUnderNode(t *testing.T) {
	b := newBench(t, time.Minute)
	var got, want map[string]string
	check(json.Unmarshal(must(os.ReadFile("testdata/zod/expected.json")), &want))
	if result := b.runFile(b.NewScope("main"), "testdata/zod/cases.mjs"); json.Unmarshal([]byte(result), &got) != nil {
		t.Fatal(result)
	}
	for name := range want {
		expect(t, name+": "+got[name], name+": "+want[name])
	}
}

func TestEveryZodExportLoads(t *testing.T) {
	expect(t, newBench(t, time.Minute).run(`import * as zod from "zod"
		const { z } = zod, spaces = [zod, z, z.core, z.core.util, z.core.regexes, z.iso, z.coerce, z.locales]
		export default () => spaces.flatMap(Object.entries).filter(([, value]) => value === undefined)`), "[]")
	for name := range strings.FieldsSeq(zodCommon) {
		if zodDeclarations()[name] == "" {
			t.Errorf("zodCommon names %s, which this zod does not declare", name)
		}
	}
}

func TestOnlyAnExtensionsOwnZodReplacesOurs(t *testing.T) {
	b := newBench(t, time.Minute)
	entry := b.write("ext/index.ts", `import { z } from "zod"; export default () => z.from ?? "glrs"`)
	for _, step := range [][2]string{{".", "glrs"}, {"ext", "ext"}} {
		b.write(step[0]+"/node_modules/zod/package.json", "{}")
		b.write(step[0]+"/node_modules/zod/index.js", `exports.z = { from: "`+step[0]+`" }`)
		expect(t, b.runFile(b.NewScope("ext"), entry), `"`+step[1]+`"`)
	}
}
