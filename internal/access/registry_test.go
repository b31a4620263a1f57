package access_test

import (
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"example.com/hubd/internal/model"
)

func TestATokenIsAPullSecret(t *testing.T) {
	h := start(t, examples(t), tokensOnly)
	h.Sync()
	ref, err := name.ParseReference(strings.TrimPrefix(h.URL, "http://") + "/" + model.RepositoryName(model.CatalogsFolder, "bundles") + ":" + model.CatalogTag)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := remote.Image(ref); err == nil || !strings.Contains(err.Error(), "UNAUTHORIZED: this hub is private") {
		t.Errorf("without a secret: %v", err)
	}
	image, err := remote.Image(ref, remote.WithAuth(&authn.Basic{Username: "hubd", Password: readToken(t, h, 0)}))
	if err == nil {
		err = validate.Image(image)
	}
	if err != nil {
		t.Errorf("with a secret: %v", err)
	}
}
