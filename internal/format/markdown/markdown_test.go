package markdown

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var options = Options{Base: "https://example.com/repo/charts/a", IDPrefix: "readme-"}

var cases = map[string]struct{ in, want string }{
	"headings":        {"## A b\n### A b\n[x](#a-b-1) [y](#gone)", `<h3 id="readme-a-b">A b</h3><h4 id="readme-a-b-1">A b</h4><p><a href="#readme-a-b-1">x</a> y</p>`},
	"saved on a PC":   {"\uFEFF# A\r\n\r\nb\r\n", `<h3 id="readme-a">A</h3><p>b</p>`},
	"relative link":   {"[x](../b/c.md?p=1#d)", `<p><a href="https://example.com/repo/charts/b/c.md?p=1#d" rel="nofollow">x</a></p>`},
	"link in HTML":    {`<a href="b.md">x</a>`, `<p><a href="https://example.com/repo/charts/a/b.md" rel="nofollow">x</a></p>`},
	"rooted link":     {"[x](/api/v1/sources)", `<p>x</p>`},
	"image":           {"![plan](https://example.com/p.png)", `<p><a href="https://example.com/p.png" rel="nofollow">plan</a></p>`},
	"badge":           {"[![build](https://example.com/b.svg)](https://example.com)", `<p><a href="https://example.com" rel="nofollow"><span>build</span></a></p>`},
	"script":          {"<script>alert(1)</script>\n\na", `<p>a</p>`},
	"script link":     {"[x](javascript:alert(1)) <a href=' JaVa&#9;script:alert(1)'>y</a>", `<p>x y</p>`},
	"handler":         {`<img src=javascript:x onerror=alert(1)><b class="notice" style="color:red" onclick="x">a</b>`, `<p>image<b>a</b></p>`},
	"unbalanced":      {"</div></main><div><b>a", `<div><b>a</b></div>`},
	"page's own id":   {`<a id="main"></a>`, `<p><a id="readme-main"></a></p>`},
	"code stays text": {"```\n<script>\n```", `<pre tabindex="0"><code>&lt;script&gt;</code></pre>`},
}

func TestRender(t *testing.T) {
	for name, c := range cases {
		if got := strings.ReplaceAll(string(Render([]byte(c.in), options)), "\n", ""); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRelativeLinkWithoutBaseKeepsItsText(t *testing.T) {
	if got := Render([]byte("[x](b.md)"), Options{}); got != "<p>x</p>\n" {
		t.Errorf("got %q", got)
	}
}

func TestLimits(t *testing.T) {
	if got := string(Render([]byte(strings.Repeat("word\n\n", MaxSize)), options)); len(got) > 3*MaxSize || !strings.Contains(got, "too long") {
		t.Errorf("a long document gave %d bytes", len(got))
	}
	if got := string(Render([]byte(strings.Repeat("<div>", 5000)), options)); !strings.HasPrefix(got, `<pre tabindex="0">&lt;div&gt;`) {
		t.Errorf("a deep document gave %.60s", got)
	}
}

func FuzzRender(f *testing.F) {
	for _, c := range cases {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, source string) {
		out := string(Render([]byte(source), options))
		for z := html.NewTokenizer(strings.NewReader(out)); z.Next() != html.ErrorToken; {
			token := z.Token()
			if token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "img" || token.Data == "style") {
				t.Fatalf("%s keeps %s", out, token.Data)
			}
			for _, a := range token.Attr {
				scheme, _, _ := strings.Cut(a.Val, ":")
				safeLink := strings.HasPrefix(a.Val, "#readme-") || scheme == "http" || scheme == "https" || scheme == "mailto"
				if strings.HasPrefix(a.Key, "on") || a.Key == "href" && !safeLink || a.Key == "id" && !strings.HasPrefix(a.Val, "readme-") {
					t.Fatalf("%s keeps %v", out, a)
				}
			}
		}
	})
}

func TestFrontMatterIsLeftOut(t *testing.T) {
	for source, want := range map[string]string{
		"---\ntitle: A\nweight: 2\n---\nText": "<p>Text</p>\n",
		"---\r\ntitle: A\r\n---\r\nText":      "<p>Text</p>\n",
		"---\nText\n\n---\n":                  "<hr/>\n<p>Text</p>\n<hr/>\n",
	} {
		if got := string(Render([]byte(source), Options{})); got != want {
			t.Errorf("%q gave %q", source, got)
		}
	}
}
