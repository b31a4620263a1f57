package store

import (
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"
)

// application is how a hub's connections are known in pg_stat_activity.
const application = "hubd"

// parseURL keeps the URL out of its error, since it may hold a password.
func parseURL(url, name string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the database URL cannot be read: write it like postgres://user:password@host/database")
	}
	config.ConnConfig.RuntimeParams["application_name"] = name
	return config, nil
}
