package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Suggest returns ` (did you mean "x"?)` for the known name that word is most
// likely a slip for, and "" if there is none.
func Suggest(word string, known []string) string {
	word = letters(word)
	nearest, least := "", slip(word)+1
	for _, name := range known {
		distance := slips(word, letters(name))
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
		distances[name] = slips(word, lower)
		return distances[name] > slip(word) && !strings.Contains(lower, word)
	})
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), limit)]
}

// slip is how many letters of a word may be wrong.
func slip(word string) int { return min(max(len(word)+2, 4)/4, 3) }

// slips is the distance between two words, in which a swap of letters counts once.
func slips(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return distance
}

// letters drops what does not tell one name from another: letter case, dashes and a command's slash.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("/-_", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
