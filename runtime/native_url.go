package runtime

import (
	"fmt"

	"github.com/nlnwa/whatwg-url/url"
)

func urlGroup() group {
	return group{
		"parse": func(address, base string) (map[string]string, error) {
			if base == "" {
				return urlParts(url.Parse(address))
			}
			return urlParts(url.ParseRef(base, address))
		},
		"set": func(address, part, value string) (map[string]string, error) {
			u, err := url.Parse(address)
			if err == nil {
				map[string]func(string){
					"protocol": u.SetProtocol, "username": u.SetUsername, "password": u.SetPassword,
					"host": u.SetHost, "hostname": u.SetHostname, "port": u.SetPort,
					"pathname": u.SetPathname, "search": u.SetSearch, "hash": u.SetHash,
				}[part](value)
			}
			return urlParts(u, err)
		},
	}
}

func urlParts(u *url.Url, err error) (map[string]string, error) {
	if err != nil {
		return nil, fmt.Errorf("parsing the URL: %w", err)
	}
	origin := "null"
	if u.IsSpecialScheme() && u.Scheme() != "file" {
		origin = u.Protocol() + "//" + u.Host()
	}
	return map[string]string{
		"href": u.Href(false), "origin": origin, "protocol": u.Protocol(), "username": u.Username(),
		"password": u.Password(), "host": u.Host(), "hostname": u.Hostname(), "port": u.Port(),
		"pathname": u.Pathname(), "search": u.Search(), "hash": u.Hash(),
	}, nil
}
