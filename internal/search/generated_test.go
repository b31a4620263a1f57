package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

// A generator makes up operators whose words are as unevenly used as real ones.
type generator struct {
	*rand.Rand
	vocabulary []string
	frequency  *rand.Zipf
	made       int
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for range 10_000 {
		g.vocabulary = append(g.vocabulary, g.newWord(2+g.IntN(3)))
	}
	g.frequency = rand.NewZipf(g.Rand, 1.1, 2, uint64(len(g.vocabulary)-1))
	return g
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) newWord(syllables int) string {
	var word []byte
	for range syllables {
		word = append(word, pick(g, []byte("bcdfghjklmnprstvwxz")...), pick(g, []byte("aeiou")...))
	}
	return string(word)
}

func (g *generator) words(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = g.vocabulary[g.frequency.Uint64()]
	}
	return list
}

func (g *generator) operators(n int) []*model.Operator {
	operators := make([]*model.Operator, n)
	for i := range operators {
		g.made++
		name := g.newWord(4) + "-" + g.words(1)[0] + "-operator"
		operators[i] = listing(name, func(op *model.Operator, p *model.Profile) {
			op.DisplayName, op.Summary = strings.Join(g.words(3), " "), strings.Join(g.words(20), " ")
			op.Categories, op.Verified = []string{pick(g, model.Categories...)}, g.IntN(4) == 0
			op.Packages[0].Method, op.Packages[0].Source = pick(g, model.Methods...), fmt.Sprint("source", g.IntN(1+g.made/10))
			p.Keywords, p.License, p.Capability = g.words(5), pick(g, "MIT", "Apache-2.0", ""), pick(g, model.CapabilityLevels...)
			p.KubeVersion, p.Maturity = pick(g, "", fmt.Sprintf(">=1.%d.0-0", 16+g.IntN(20))), pick(g, "alpha", "beta", "stable")
			for _, word := range g.words(8) {
				p.CRDs = append(p.CRDs, model.CRDName{Group: name[:8] + ".example.com", Kind: name[:8] + strings.ToUpper(word[:1]) + word[1:]})
			}
			for _, word := range g.words(4) {
				p.Images = append(p.Images, "registry.example.com/"+name[:8]+"/"+word+":1.0")
			}
		})
	}
	return operators
}

func (g *generator) withTypo(text string) string {
	i, letter := g.IntN(len(text)-1), string(rune('a'+g.IntN(26)))
	return pick(g,
		text[:i]+text[i+1:],
		text[:i]+letter+text[i:],
		text[:i]+letter+text[i+1:],
		text[:i]+text[i+1:i+2]+text[i:i+1]+text[i+2:],
	)
}

func TestANameSurvivesAnyOneTypo(t *testing.T) {
	g := newGenerator(2)
	operators := g.operators(300)
	x := New(operators, nil)
	for range 2000 {
		op := pick(g, operators...)
		text := g.withTypo(op.Name)
		if got := slugs(x.Search(Query{Text: text, Limit: 1})); !slices.Equal(got, []string{op.Slug}) {
			t.Errorf("%q found %v, want %s", text, got, op.Slug)
		}
	}
}

func TestARebuiltIndexEqualsAFreshOne(t *testing.T) {
	g := newGenerator(3)
	operators := g.operators(40)
	x := New(operators, nil)
	for range 30 {
		before, previous := x.Export(), x
		operators = slices.Concat(operators[g.IntN(3):], g.operators(g.IntN(3)))
		g.Shuffle(len(operators), func(i, j int) { operators[i], operators[j] = operators[j], operators[i] })
		changed := *operators[0]
		pick(g,
			func() { changed.Curated = !changed.Curated },
			func() { changed.Summary = g.newWord(3) },
			func() { changed.Packages = g.operators(1)[0].Packages },
		)()
		operators[0] = &changed

		var readers sync.WaitGroup
		readers.Go(func() { previous.Search(Query{Text: "operator"}) })
		x = New(operators, previous)
		readers.Wait()
		if diff := cmp.Diff(New(operators, nil).Export(), x.Export()); diff != "" {
			t.Fatal(diff)
		}
		if diff := cmp.Diff(before, previous.Export()); diff != "" {
			t.Fatalf("the previous index changed:\n%s", diff)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, size := range []int{300, 3000} {
		g := newGenerator(4)
		operators := g.operators(size)
		x := New(operators, nil)
		for _, kind := range []struct {
			name string
			text func() string
		}{
			{"all", func() string { return "" }},
			{"letter", func() string { return g.newWord(1)[:1] }},
			{"word", func() string { return g.words(1)[0] }},
			{"word with typo", func() string { return g.withTypo(g.words(1)[0]) }},
			{"name with typo", func() string { return g.withTypo(pick(g, operators...).Name) }},
		} {
			b.Run(fmt.Sprintf("%d/%s", size, kind.name), func(b *testing.B) {
				for b.Loop() {
					x.Search(Query{Text: kind.text()})
				}
			})
		}
	}
}

func BenchmarkNew(b *testing.B) {
	operators := newGenerator(5).operators(3000)
	for name, previous := range map[string]*Index{"from nothing": nil, "ten changed": New(operators[10:], nil)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				New(operators, previous)
			}
		})
	}
}
