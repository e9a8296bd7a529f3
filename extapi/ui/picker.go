package ui

// A Picker is a setting that a surface may keep in view. To pick a choice is to run Command with its value.
type Picker struct {
	Command string `json:"-"`
	Title   string `json:"title"`
	// Kind is "mode", "model" or "".
	Kind    string   `json:"kind"`
	Current string   `json:"current"`
	Choices []Choice `json:"choices"`
}
