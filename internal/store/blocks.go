package store

import (
	"context"

	"example.com/hubd/internal/model"
)

func (l Ledger) blocks(ctx context.Context, where string, args ...any) ([]model.Block, error) {
	return collect(ctx, l.db, func(b *model.Block) []any { return []any{&b.Address, &b.Reason, &b.Since} },
		`SELECT address, reason, since FROM blocks WHERE `+where+` ORDER BY address`, args...)
}

// Blocks returns the host's blocks, by address.
func (l Ledger) Blocks(ctx context.Context) ([]model.Block, error) { return l.blocks(ctx, `true`) }

// BlockOn returns the widest block that covers an address, or nil.
func (l Ledger) BlockOn(ctx context.Context, address string) (*model.Block, error) {
	return first(l.blocks(ctx, `covers(address, $1)`, address))
}

// Covered returns the registered sources that a block on an address would cover.
func (l Ledger) Covered(ctx context.Context, address string) ([]Registration, error) {
	return l.list(ctx, `NOT s.curated AND covers($1, r.address)`, address)
}

// Block unlists the registered sources that an address covers, and bars new
// ones. No source may have one of names while the block lasts.
func (a *Amendment) Block(ctx context.Context, address, reason string, names ...string) error {
	_, err := a.tx.Exec(ctx, `
		INSERT INTO blocks AS b (address, reason, names) VALUES ($1, $2, coalesce($3::text[], '{}'))
		ON CONFLICT (address) DO UPDATE SET reason = excluded.reason, names = b.names || excluded.names`, address, reason, names)
	if err != nil {
		return err
	}
	return a.applyStandings(ctx)
}

// Unblock lifts the block with just that address.
func (a *Amendment) Unblock(ctx context.Context, address string) error {
	tag, err := a.tx.Exec(ctx, `DELETE FROM blocks WHERE address = $1`, address)
	if err != nil {
		return err
	}
	if tag.RowsAffected() == 0 {
		return model.Errorf(model.ErrNotFound, "no block has the address %s", address)
	}
	return a.applyStandings(ctx)
}
