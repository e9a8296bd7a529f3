package bundle

const (
	// maxSource bounds one file, of which the build holds about a hundred times as much.
	maxSource = 16 << 20
	// maxBrackets keeps esbuild's parser from overflowing the stack, which would end the program.
	// It is far above what goja takes, since brackets in strings and comments count too.
	maxBrackets = 50_000
)

func tooDeep(source []byte) bool {
	depth := 0
	for _, c := range source {
		switch c {
		case '(', '[', '{':
			if depth++; depth > maxBrackets {
				return true
			}
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}
