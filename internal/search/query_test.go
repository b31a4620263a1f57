package search

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
)

func TestParseQueryNamesWhatIsWrong(t *testing.T) {
	for name, values := range map[string][]string{
		"q":           {strings.Repeat("é", MaxTextLength+1)},
		"limit":       {"0", "501", "ten", "-1"},
		"offset":      {"-1", "1.5", "99999999999999999999"},
		"sort":        {"stars"},
		"method":      {"rpm"},
		"verified":    {"perhaps"},
		"kubeVersion": {"latest", "1", ">=1.30"},
	} {
		for _, value := range values {
			if _, err := ParseQuery(url.Values{name: {value}}); !errors.Is(err, model.ErrInvalid) || !strings.HasPrefix(err.Error(), name+" ") {
				t.Errorf("%s=%s: got %v", name, value, err)
			}
		}
	}
}

func TestValuesLeaveOutDefaults(t *testing.T) {
	q := mustParse(t, "q=+a+b&limit=20&offset=40&sort=relevance&method=olm&method=OLM&category=&other=1")
	if got, want := q.Values().Encode(), "method=olm&offset=40&q=a+b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := q.Toggle(FacetMethod, "helm").Toggle(FacetMethod, "olm").Values().Encode(), "method=helm&q=a+b"; got != want {
		t.Errorf("toggled: got %s, want %s", got, want)
	}
	if got := q.Filters[FacetMethod]; len(got) != 1 || got[0] != "olm" {
		t.Errorf("Toggle changed its receiver to %v", got)
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"q=ba+ke&sort=name", "q=%ff%e6%95%b0a/b:c", "kubeVersion=v1.3-x&limit=3&offset=9223372036854775807"} {
		f.Add(seed)
	}
	x := New(append(newGenerator(1).operators(30), listing("ku", described("数据库", "базы"))), nil)
	f.Fuzz(func(t *testing.T, raw string) {
		params, _ := url.ParseQuery(raw) // a server also goes on with what could be read
		q, err := ParseQuery(params)
		if err != nil {
			return
		}
		if again := mustParse(t, q.Values().Encode()); again.Values().Encode() != q.Values().Encode() {
			t.Errorf("%+v came back as %+v", q, again)
		}
		if result := x.Search(q); len(result.Items) > min(q.Limit, result.Total) {
			t.Errorf("%d items of %d, with the limit %d", len(result.Items), result.Total, q.Limit)
		}
	})
}
