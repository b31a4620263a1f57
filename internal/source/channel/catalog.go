package channel

import (
	"cmp"
	"context"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/olmcatalog"
)

// inCatalog finds o's bundle in a catalog image. While the catalog is out of
// reach, the preview offers the bundle on the channel file's word.
func (op *operator) inCatalog(ctx context.Context, o offer) (source.Item, error) {
	image, name := o.Install.OLM.CatalogImage, cmp.Or(o.Install.OLM.Package, op.Name)
	version := strings.TrimPrefix(o.Version, "v")
	catalog, err := op.catalogs.Get(image, func() (*source.Listing, error) { return olmcatalog.ListImage(ctx, op.env, image) })
	if err != nil {
		return source.Item{Preview: func() source.Result {
			r := &model.Release{Method: model.MethodOLM, Provisional: true, OLM: &model.OLMBundle{}}
			r.Name, r.Version, r.Bundle = name, version, name+".v"+version
			r.Digest = model.DigestOf([]byte(image + " " + r.Bundle))
			r.MarkUnknown("its catalog has not been read")
			return source.Result{Release: r}
		}}, err
	}
	for _, item := range catalog.Items {
		if item.Group != name || item.Preview == nil || !strings.HasSuffix(item.Version, version) {
			continue
		}
		if r := item.Preview().Release; r.Version == version {
			return placed(item, placement(catalog, name, r.Bundle)), nil
		}
	}
	return source.Item{}, model.Problemf(model.CodeNotFound, image, "the catalog has no package %s at version %s", name, version).AsTransient()
}

// placement returns the channels in which a catalog has a bundle, and its edges in the last.
func placement(catalog *source.Listing, name, bundle string) model.Placement {
	place := model.Placement{Bundle: bundle}
	for _, declared := range catalog.Declarations {
		if declared.Name != name {
			continue
		}
		place.DefaultChannel = declared.DefaultChannel
		for _, channel := range declared.Channels {
			for _, entry := range channel.Entries {
				if entry.Bundle == bundle {
					place.Channels, place.Edges = append(place.Channels, channel.Name), entry.Edges
				}
			}
		}
	}
	return place
}

// placed returns item with its release at place.
func placed(item source.Item, place model.Placement) source.Item {
	put := func(result source.Result) source.Result {
		if result.Release != nil {
			result.Release.Placement = place
		}
		return result
	}
	return source.Item{
		Stamp:   source.Stamp(item.Stamp, asJSON(place)),
		Preview: func() source.Result { return put(item.Preview()) },
		Read: func(ctx context.Context) (source.Result, error) {
			result, err := item.Read(ctx)
			return put(result), err
		},
	}
}
