//go:build e2e

package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hubd/internal/browsertest"
)

// A recorder keeps the failures that would be the test's.
type recorder struct {
	*testing.T
	failures chan string
}

func (r recorder) Errorf(format string, args ...any) { r.failures <- fmt.Sprintf(format, args...) }

func TestFaultsAreNoticed(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'none'")
		fmt.Fprint(w, `<!doctype html><html lang="en"><title>Faulty</title><script>1</script><input>`)
	}))
	defer web.Close()
	r := recorder{t, make(chan string, 10)}
	b := browsertest.New(r)
	b.Open(web.URL)
	if failure := <-r.failures; !strings.Contains(failure, "Content Security Policy") {
		t.Errorf("the inline script gave %q", failure)
	}
	b.Audit()
	if len(r.failures) != 1 || !strings.Contains(<-r.failures, "label") {
		t.Error("the audit did not find exactly the field without a label")
	}
}
