// Package signed finds the signatures of charts and images, and checks them
// against the key that the source, or else the chart, declares.
package signed

import (
	"context"
	"errors"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/signature"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// maxSize bounds a key file, and a signature.
const maxSize = 1 << 20

// A Search returns the signatures of one artifact. Finding none is no error.
type Search func(ctx context.Context) ([]signature.Signature, error)

// A Subject is an artifact that may be signed.
type Subject struct {
	Package string
	Path    string       // for problems
	Key     helm.SignKey // as the artifact declares it
	Search  Search
	// Hinted is true when the artifact is known to have some signature.
	Hinted bool
	// Newest searches the package's newest artifact. It is nil for that one.
	Newest Search
}

// A Checker serves one sync.
type Checker struct {
	env   *source.Env
	keys  source.Memo[string, signature.Keys]
	signs source.Memo[string, bool] // by package
}

// NewChecker returns a checker for env's source.
func NewChecker(env *source.Env) *Checker { return &Checker{env: env} }

// Check sets the signature of result's release, and adds a warning where a key
// is declared and verifies nothing.
//
// Without a key, all that can be said is that a signature is present. That is
// not worth a request for each release, so then the search is made only in
// packages whose newest release is signed.
func (c *Checker) Check(ctx context.Context, result *source.Result, s Subject) {
	if result.Release == nil {
		return
	}
	if pinned := c.env.Source.SigningKey; pinned != "" {
		s.Key = helm.SignKey{URL: pinned}
	} else if !model.IsWebURL(s.Key.URL) {
		s.Key = helm.SignKey{}
	}
	hasKey := s.Key.URL != "" && (!model.IsWebURL(s.Key.URL) || !c.env.Client.OutOfReach(s.Key.URL))
	if !hasKey && !s.Hinted && s.Newest != nil && !c.packageSigns(ctx, s) {
		return
	}
	found, err := s.Search(ctx)
	if len(found) > 0 {
		result.Release.Signature = &model.Signature{Type: found[0].Type()}
	}
	if !hasKey {
		return // a failed search leaves nothing unverified that could have been
	}
	if err != nil {
		err = warning(err, s.Path, "the signature cannot be fetched")
	} else {
		err = c.verify(ctx, result.Release, found, s)
	}
	if err != nil {
		result.Problems = append(result.Problems, model.AsProblem(err, model.CodeInvalidSignature, s.Path))
	}
}

func (c *Checker) packageSigns(ctx context.Context, s Subject) bool {
	signs, err := c.signs.Get(s.Package, func() (bool, error) {
		found, err := s.Newest(ctx)
		return len(found) > 0, err
	})
	return err == nil && signs
}

func (c *Checker) verify(ctx context.Context, release *model.Release, found []signature.Signature, s Subject) error {
	// Signatures are made after their artifact is pushed, so the newest may yet get one.
	failure := model.Warningf(model.CodeUnsigned, s.Path, "a signing key is declared, but the release has no signature of its kind")
	failure.Transient = s.Newest == nil
	if len(found) == 0 {
		return failure
	}
	keys, err := c.keys.Get(s.Key.URL, func() (signature.Keys, error) { return c.loadKeys(ctx, s.Key.URL) })
	if err == nil {
		keys, err = keys.Only(s.Key.Fingerprint)
	}
	if err != nil {
		return warning(err, s.Path, "the signing key cannot be used").AsTransient()
	}
	for _, claim := range found {
		signer, err := claim.Verify(keys)
		if err == nil {
			release.Signature = &model.Signature{Type: claim.Type(), Verified: true, Signer: signer}
			return nil
		}
		if !errors.Is(err, signature.ErrOtherKind) {
			failure.Code, failure.Message = model.CodeInvalidSignature, "the declared key does not verify the "+claim.Type()+" signature: "+model.OneLine(err.Error(), 200)
			failure.Fix = "sign this very artifact with the declared key, or declare the key that signed it"
		}
	}
	return failure
}

// loadKeys reads a key that is given by address, by reference or as text.
func (c *Checker) loadKeys(ctx context.Context, declared string) (signature.Keys, error) {
	switch {
	case model.IsWebURL(declared):
		data, err := c.env.Client.Bytes(ctx, declared, maxSize)
		if err != nil {
			return signature.Keys{}, err
		}
		return signature.ParseKeys(data)
	case fetch.IsReference(declared) && c.env.Source.Curated:
		text, err := fetch.Secret(declared)
		if err != nil {
			return signature.Keys{}, errors.New("what signingKey refers to cannot be read") // the cause would publish a local path
		}
		declared = text
	}
	return signature.ParseKeys([]byte(strings.TrimSpace(declared)))
}

func warning(err error, path, what string) model.Problem {
	cause := model.AsProblem(err, model.CodeInvalidSignature, "")
	p := model.Warningf(model.CodeInvalidSignature, path, "%s: %s", what, model.OneLine(cause.Error(), 400))
	p.Transient = cause.Transient
	return p
}
