package git

import (
	"context"

	"example.com/hubd/internal/source"
)

// ReadFiles returns the content of those of the named files that are on the
// repository's default branch. It must not run while a listing is open.
func ReadFiles(ctx context.Context, env *source.Env, names ...string) ([][]byte, error) {
	origin, err := contact(ctx, env)
	if err != nil {
		return nil, err
	}
	head, err := origin.resolve("")
	if err != nil {
		return nil, err
	}
	var contents [][]byte
	cache, key := source.NewCache(env, "files"), source.Stamp(append([]string{origin.refs[head]}, names...)...)
	if cache.Decode(key, &contents) {
		return contents, nil
	}

	c, err := openClone(ctx, env, origin)
	if err != nil {
		return nil, err
	}
	defer c.close()
	r := repository{clone: c}
	trees, err := r.open(ctx, []string{head})
	if err != nil {
		return nil, r.checked(ctx, err)
	}
	for _, name := range names {
		if f, ok := trees[0].Find(name); ok {
			content, err := trees[0].Read(f)
			if err != nil {
				return nil, err
			}
			contents = append(contents, content)
		}
	}
	return contents, cache.Encode(key, contents)
}
