package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns ` (did you mean "x"?)` for the known name that word is most
// likely a slip for, and "" if there is none.
func Suggest(word string, known []string) string {
	nearest, least := "", slip(word)+1
	for _, name := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name))
		if distance < least || distance == least && name < nearest {
			nearest, least = name, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", nearest)
}

// Nearest returns at most limit of the known names that word is a slip for or a part of, nearest first.
func Nearest(word string, known []string, limit int) []string {
	word = strings.ToLower(word)
	distances := map[string]int{}
	near := slices.DeleteFunc(slices.Clone(known), func(name string) bool {
		lower := strings.ToLower(name)
		distances[name] = levenshtein.ComputeDistance(word, lower)
		return distances[name] > slip(word) && !strings.Contains(lower, word)
	})
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), limit)]
}

// slip is how many letters of a word may be wrong.
func slip(word string) int { return min(len(word)/3+1, 3) }
