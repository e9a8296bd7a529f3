package catalogue

import "testing"

// Each model of a listing is found again in the cache, with no negative figure.
func FuzzListing(f *testing.F) {
	f.Add([]byte(`{"models":{"a":{"name":"A\tb","limit":{"context":-1,"input":9},"cost":{"input":0.5}},"b/c":{"modalities":{"input":["image"]}}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		newShelf(data, "").all()
		models := readProvider(data)
		cached := newShelf(Encode(models), "")
		for _, want := range models {
			if got, ok := cached.find(want.ID); !ok || got.ID != want.ID || got.Context != want.Context || got.Context < 0 || got.InputCost < 0 {
				t.Fatalf("%+v is found as %+v", want, got)
			}
		}
	})
}
