// Command backstopgen writes the catalogue's built-in list from catwalk's data.
// It reads the module's files, as linking it would parse all of them on each run.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"glrs/core/catalogue"
)

const catwalk = "charm.land/catwalk@v0.52.1"

// ids gives glrs's name for each of catwalk's providers that glrs has built in.
var ids = map[string]string{
	"anthropic": "anthropic", "azure": "azure", "bedrock": "amazon-bedrock", "cerebras": "cerebras",
	"deepseek": "deepseek", "gemini": "google", "groq": "groq", "openai": "openai",
	"openrouter": "openrouter", "vertexai": "google-vertex", "xai": "xai",
}

type provider struct {
	ID      string
	Default string `json:"default_large_model_id"`
	Models  []struct {
		ID        string
		In        float64  `json:"cost_per_1m_in"`
		Out       float64  `json:"cost_per_1m_out"`
		InCached  float64  `json:"cost_per_1m_in_cached"`
		OutCached float64  `json:"cost_per_1m_out_cached"`
		Context   int      `json:"context_window"`
		MaxTokens int      `json:"default_max_tokens"`
		Reasons   bool     `json:"can_reason"`
		Efforts   []string `json:"reasoning_levels"`
		Images    bool     `json:"supports_attachments"`
	}
}

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	out, err := exec.Command("go", "mod", "download", "-json", catwalk).Output()
	if err != nil {
		return fmt.Errorf("cannot download %s: %w\n%s", catwalk, err, out)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		return err
	}
	paths, err := filepath.Glob(filepath.Join(module.Dir, "internal/providers/configs/*.json"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := convert(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	licence, err := os.ReadFile(filepath.Join(module.Dir, "LICENSE"))
	if err != nil {
		return err
	}
	return os.WriteFile("backstop/LICENSE", fmt.Appendf(nil, "These files are generated from %s.\n\n%s", catwalk, licence), 0o644)
}

func convert(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var p provider
	if err := json.Unmarshal(data, &p); err != nil || ids[p.ID] == "" {
		return err
	}
	return os.WriteFile("backstop/"+ids[p.ID]+".jsonl", catalogue.Encode(p.models()), 0o644)
}

// models puts the provider's default first.
func (p provider) models() (models []catalogue.Model) {
	price := func(dollars float64) float64 { return math.Round(max(dollars, 0)*1e6) / 1e6 }
	for _, from := range p.Models {
		m := catalogue.Model{
			ID: from.ID, Context: from.Context, InputCost: price(from.In), OutputCost: price(from.Out),
			Efforts: from.Efforts, Reasons: &from.Reasons, Images: &from.Images, Tools: new(true),
		}
		if !from.Reasons {
			m.Efforts = []string{}
		}
		// Elsewhere this is a suggestion far below the limit. Anthropic's protocol needs some cap.
		if slices.Contains([]string{"anthropic", "bedrock", "vertexai"}, p.ID) {
			m.Output = from.MaxTokens
		}
		// Either field may hold the price of a read, which is the one that is a discount.
		for _, cached := range []float64{from.InCached, from.OutCached} {
			if cached > 0 && cached < from.In {
				m.CacheReadCost = price(cached)
			}
		}
		if from.InCached > from.In {
			m.CacheWriteCost = price(from.InCached)
		}
		if m.ID == p.Default {
			models = slices.Insert(models, 0, m)
		} else {
			models = append(models, m)
		}
	}
	return models
}
