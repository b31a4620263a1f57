package catalog

// HasHadSources reports whether the database knows any source, shown or not.
func (c *Catalog) HasHadSources() bool {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	return len(c.mirror.sources) > 0
}
