openapi: 3.0.3
info:
  title: hubd
  version: "1"
  description: |
    The API of a hub for Kubernetes operators. JSON is camelCase, and errors are
    RFC 9457 problem details. Lists take `limit` and `offset`. Replies carry an
    ETag, are compressed on request, and may be read from any origin. Replies may
    gain fields at any time. A private hub answers 401 to every request without a
    read token (a bearer token, or the password of Basic), incoming hooks aside.
servers:
  - url: /api/v1
tags:
  - {name: Operators, description: The listings that people see.}
  - {name: Packages, description: "One way to install one operator, from one source."}
  - {name: Upgrades, description: "What is installed, and what an upgrade breaks."}
  - {name: Sources, description: The places that the hub polls.}
  - {name: Publishing, description: "Register a source, and look after it with its token or the host's."}
  - {name: Moderation, description: What only the host's token may do.}
  - {name: Integrations, description: "What OLM, kubeconform, Renovate and feed readers read."}
  - {name: Documents, description: Files and schemas.}

paths:
  /operators:
    get:
      tags: [Operators]
      operationId: searchOperators
      summary: Search the operators
      description: The query is always text, never syntax. A filter may be repeated, to allow any of its values.
      parameters:
        - {name: q, in: query, description: "Words from a name, keyword, description, provider, CRD or image.", schema: {type: string, maxLength: 500}}
        - {name: method, in: query, description: Install method., schema: {type: array, items: {$ref: "#/components/schemas/Method"}}}
        - {name: category, in: query, description: Category., schema: {$ref: "#/components/schemas/Strings"}}
        - {name: maturity, in: query, description: Maturity., schema: {$ref: "#/components/schemas/Strings"}}
        - {name: capability, in: query, description: Capability level., schema: {$ref: "#/components/schemas/Strings"}}
        - {name: license, in: query, description: Licence., schema: {$ref: "#/components/schemas/Strings"}}
        - {name: source, in: query, description: Name of a source., schema: {$ref: "#/components/schemas/Strings"}}
        - {name: verified, in: query, description: Only from owners who proved it., schema: {type: boolean}}
        - {name: kubeVersion, in: query, description: "Only what fits this Kubernetes version, such as 1.33.", schema: {type: string}}
        - {name: namespaced, in: query, description: Only what is known to need no cluster-wide rights., schema: {type: boolean}}
        - {name: sort, in: query, description: The order., schema: {type: string, enum: [relevance, name, updated], default: relevance}}
        - {name: limit, in: query, description: Items on the page., schema: {type: integer, minimum: 1, maximum: 500, default: 20}}
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page of matches, and the facets of all of them.
          content:
            application/json:
              schema:
                type: object
                required: [total, items, facets]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/OperatorHit"}}
                  facets:
                    type: object
                    description: The values of each filter, with how many matches have them.
                    additionalProperties: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        default: {$ref: "#/components/responses/Error"}

  /operators/{slug}:
    get:
      tags: [Operators]
      operationId: getOperator
      summary: Get an operator, with its packages
      description: A former slug redirects.
      parameters:
        - {name: slug, in: path, required: true, description: The operator's slug., schema: {type: string}}
      responses:
        "200":
          description: The listing.
          content: {application/json: {schema: {$ref: "#/components/schemas/Operator"}}}
        default: {$ref: "#/components/responses/Error"}

  /packages:
    get:
      tags: [Packages]
      operationId: listPackages
      summary: List the packages
      parameters:
        - {name: source, in: query, description: Only those of this source., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page of packages, by ref.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/PackageSummary"}}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}:
    get:
      tags: [Packages]
      operationId: getPackage
      summary: Get a package, with its channels and releases
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
      responses:
        "200":
          description: The package.
          content: {application/json: {schema: {$ref: "#/components/schemas/Package"}}}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/releases/{version}:
    get:
      tags: [Packages]
      operationId: getRelease
      summary: Get a release, with its footprint
      description: A withdrawn release is still readable. An unknown version is a 404 that names the known ones.
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/version"
      responses:
        "200":
          description: The release's current revision.
          content: {application/json: {schema: {$ref: "#/components/schemas/Release"}}}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/releases/{version}/install:
    get:
      tags: [Packages]
      operationId: getInstall
      summary: Get the steps that install a release
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/channel"
        - {name: namespace, in: query, description: Where to install it., schema: {type: string}}
      responses:
        "200":
          description: An option for each tool that the release's method has.
          content:
            application/json:
              schema:
                type: object
                required: [options]
                properties:
                  options: {type: array, items: {$ref: "#/components/schemas/InstallOption"}}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/releases/{version}/manifests/{namespace}.yaml:
    get:
      tags: [Packages]
      operationId: getManifests
      summary: Render an OLM bundle to plain manifests
      description: A 409 says what prevents it.
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/version"
        - {name: namespace, in: path, required: true, description: Where to install it., schema: {type: string}}
      responses:
        "200":
          description: Manifests for kubectl apply.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/releases/{version}/upgrade-path:
    get:
      tags: [Upgrades]
      operationId: getUpgradePath
      summary: Get OLM's upgrades from a release to a channel's head
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/channel"
      responses:
        "200":
          description: The path by the rules of each generation of OLM.
          content:
            application/json:
              schema:
                type: object
                required: [channel, head, v0, v1]
                properties:
                  channel: {type: string}
                  head: {type: string}
                  v0: {$ref: "#/components/schemas/UpgradePath"}
                  v1: {$ref: "#/components/schemas/UpgradePath"}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/compare/{from}/{to}:
    get:
      tags: [Upgrades]
      operationId: compareReleases
      summary: Tell what an upgrade changes
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - {name: from, in: path, required: true, description: The installed version., schema: {type: string}}
        - {name: to, in: path, required: true, description: The version to go to., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Comparison"}
        default: {$ref: "#/components/responses/Error"}

  /check:
    post:
      tags: [Upgrades]
      operationId: checkCRD
      summary: Tell what a change to a CRD breaks
      requestBody:
        required: true
        description: Up to 25 MiB.
        content:
          application/json:
            schema:
              type: object
              required: [old, new]
              properties:
                old: {$ref: "#/components/schemas/Definition"}
                new: {$ref: "#/components/schemas/Definition"}
      responses:
        "200": {$ref: "#/components/responses/Comparison"}
        default: {$ref: "#/components/responses/Error"}

  /lookup:
    get:
      tags: [Upgrades]
      operationId: lookup
      summary: Find the releases that have an image, a digest, a kind or a name
      description: Give exactly one. Withdrawn releases and earlier revisions are found too.
      parameters:
        - {name: image, in: query, description: "An operator's or a bundle's image, by tag or digest; with neither, at any.", schema: {type: string}}
        - {name: gvk, in: query, description: "group/version/Kind, or group/Kind.", schema: {type: string}}
        - {name: digest, in: query, description: "Of a chart, a bundle or an image.", schema: {type: string}}
        - {name: name, in: query, description: "Of a package, a chart or a bundle.", schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page of releases; curated packages first, each with its highest version first.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items:
                    type: array
                    items:
                      type: object
                      required: [ref, version, withdrawn]
                      properties:
                        ref: {$ref: "#/components/schemas/Ref"}
                        version: {type: string}
                        withdrawn: {type: boolean}
        default: {$ref: "#/components/responses/Error"}

  /sources:
    get:
      tags: [Sources]
      operationId: listSources
      summary: List the sources
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page of sources, by name.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/Source"
                        - type: object
                          required: [problemCount]
                          properties:
                            problemCount: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [Publishing]
      operationId: registerSource
      summary: Register a source
      description: "No token is needed. With that of another source, both get one proof of ownership. A URL that cannot be read gets 400; one that has a source, 409."
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Application"}}}
      responses:
        "201":
          description: Its secrets, which are shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}:
    get:
      tags: [Sources]
      operationId: getSource
      summary: Get a source's state and problems
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "200":
          description: The source now.
          content: {application/json: {schema: {$ref: "#/components/schemas/SourceStatus"}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [Publishing]
      operationId: editSource
      summary: Change a source's settings
      description: "Only the fields that are given change. An empty value clears one."
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SourceSettings"}}}
      responses:
        "200":
          description: The registration.
          content: {application/json: {schema: {$ref: "#/components/schemas/RegistrationDetail"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [Publishing]
      operationId: removeSource
      summary: Unlist a source, and void its secrets
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /preview:
    post:
      tags: [Publishing]
      operationId: previewSource
      summary: Tell what registering a source would list
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Application"}}}
      responses:
        "200":
          description: A sample of the source. Nothing is stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: {$ref: "#/components/responses/Error"}

  /hooks/{name}:
    post:
      tags: [Publishing]
      operationId: receiveWebhook
      summary: Sync a source, for a webhook
      description: "It needs the signature of GitHub, GitLab, Gitea or Forgejo, or the webhook secret in `Authorization`, `X-Gitlab-Token` or the query. The body, up to 25 MiB, is never parsed."
      parameters:
        - $ref: "#/components/parameters/sourceName"
        - {name: secret, in: query, description: "The webhook secret, for senders that can set no header.", schema: {type: string}}
      responses:
        "202": {$ref: "#/components/responses/Queued"}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/sync:
    post:
      tags: [Publishing]
      operationId: syncSource
      summary: Sync a source now
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "202": {$ref: "#/components/responses/Queued"}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/registration:
    get:
      tags: [Publishing]
      operationId: getRegistration
      summary: Get a source's settings, standing and history
      description: "A claim's token gets only the claim's standing and proof."
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "200":
          description: The registration.
          content: {application/json: {schema: {$ref: "#/components/schemas/RegistrationDetail"}}}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/confirm:
    post:
      tags: [Publishing]
      operationId: confirmRemoval
      summary: Make the removal that is held
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "202": {$ref: "#/components/responses/Queued"}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/deprecation:
    put:
      tags: [Publishing]
      operationId: deprecateSource
      summary: Put a notice on all of a source's packages
      description: "An empty notice takes it off."
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [notice], properties: {notice: {type: string, maxLength: 500}}}}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/rotate/{secret}:
    post:
      tags: [Publishing]
      operationId: rotateSecret
      summary: Replace one of a source's secrets
      description: "A webhook secret can be chosen, as `value`. It is the only secret that a curated source has."
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
        - {name: secret, in: path, required: true, description: Which one., schema: {type: string, enum: [token, webhook-secret, proof]}}
      requestBody:
        content: {application/json: {schema: {type: object, properties: {value: {type: string, minLength: 16}}}}}
      responses:
        "200":
          description: The new one, which is shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/claims:
    post:
      tags: [Publishing]
      operationId: claimSource
      summary: Start to take a registered source over
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "201":
          description: The secrets that the source gets once the claim is granted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}
        default: {$ref: "#/components/responses/Error"}

  /registrations:
    get:
      tags: [Moderation]
      operationId: listRegistrations
      summary: List the registered sources
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page, oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/Registration"}}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/approve:
    post:
      tags: [Moderation]
      operationId: approveSource
      summary: Let the hub read and list a source that waits
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/claims/{id}:
    delete:
      tags: [Moderation]
      operationId: denyClaim
      summary: Turn a proved claim down
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
        - {name: id, in: path, required: true, description: The claim's id., schema: {type: integer}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/claims/{id}/grant:
    post:
      tags: [Moderation]
      operationId: grantClaim
      summary: Hand a source over to a proved claim
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/sourceName"
        - {name: id, in: path, required: true, description: The claim's id., schema: {type: integer}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /blocks:
    get:
      tags: [Moderation]
      operationId: listBlocks
      summary: List the blocks
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page, by address.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/Block"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [Moderation]
      operationId: block
      summary: Unlist and bar the registered sources at or below an address
      description: "The target is a URL, a host, or a registered source's name."
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses:
        "201":
          description: The block.
          content: {application/json: {schema: {$ref: "#/components/schemas/Block"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [Moderation]
      operationId: unblock
      summary: Lift a block
      security: [{token: []}]
      parameters:
        - {name: target, in: query, required: true, description: "The block's address, or a source's name.", schema: {type: string}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /takedowns:
    get:
      tags: [Moderation]
      operationId: listTakedowns
      summary: List the packages and releases that are kept out
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page, by ref.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [Moderation]
      operationId: takeDown
      summary: Delete a source, a package or a release, and keep it out
      description: "The target is a source's name, a ref, or `ref@version`."
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [Moderation]
      operationId: liftTakedown
      summary: Let a package or a release be listed again
      security: [{token: []}]
      parameters:
        - {name: target, in: query, required: true, description: "A ref, or `ref@version`.", schema: {type: string}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}

  /audit:
    get:
      tags: [Moderation]
      operationId: listAudit
      summary: List who changed what
      security: [{token: []}]
      parameters:
        - {name: source, in: query, description: Only this source's., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: One page, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        default: {$ref: "#/components/responses/Error"}

  /events:
    get:
      tags: [Integrations]
      operationId: listEvents
      summary: List what syncs have found, oldest first
      description: Pass each reply's `next` as `after` to get every event once. A source's first sync has no events.
      parameters:
        - {name: after, in: query, description: "An earlier reply's `next`.", schema: {type: string}}
        - {name: source, in: query, description: Only this source's., schema: {type: string}}
        - {name: operator, in: query, description: Only those of the listing with this slug., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The next events. There are none once the reader has caught up.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {type: string}
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, type, time, source]
                      properties:
                        id: {type: integer}
                        type: {type: string, enum: [release.published, release.republished, release.withdrawn, source.failing]}
                        time: {type: string, format: date-time}
                        source: {type: string}
                        ref: {$ref: "#/components/schemas/Ref"}
                        version: {type: string}
                        message: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /feeds/all.atom:
    get:
      tags: [Integrations]
      operationId: getHubFeed
      summary: Follow the whole hub
      responses:
        "200": {$ref: "#/components/responses/Feed"}
        default: {$ref: "#/components/responses/Error"}

  /feeds/operators/{file}:
    get:
      tags: [Integrations]
      operationId: getOperatorFeed
      summary: Follow an operator
      parameters:
        - {name: file, in: path, required: true, description: "The slug, then `.atom`.", schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Feed"}
        default: {$ref: "#/components/responses/Error"}

  /feeds/sources/{file}:
    get:
      tags: [Integrations]
      operationId: getSourceFeed
      summary: Follow a source
      parameters:
        - {name: file, in: path, required: true, description: "The source's name, then `.atom`.", schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Feed"}
        default: {$ref: "#/components/responses/Error"}

  /schemas/{group}/{file}:
    get:
      tags: [Integrations]
      operationId: getKindSchema
      summary: Get a kind's JSON Schema from the latest curated release that has it
      parameters:
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/schemaFile"
      responses:
        "200": {$ref: "#/components/responses/KindSchema"}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/releases/{version}/schemas/{group}/{file}:
    get:
      tags: [Integrations]
      operationId: getReleaseSchema
      summary: Get a kind's JSON Schema at one release
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - {name: version, in: path, required: true, description: "As the publisher spelled it, or `latest`.", schema: {type: string}}
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/schemaFile"
      responses:
        "200": {$ref: "#/components/responses/KindSchema"}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/renovate.json:
    get:
      tags: [Integrations]
      operationId: getRenovateReleases
      summary: List a channel's releases as a Renovate custom datasource
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/channel"
      responses:
        "200":
          description: The releases on offer, up to the channel's head.
          content:
            application/json:
              schema:
                type: object
                required: [homepage, releases]
                properties:
                  homepage: {type: string}
                  releases:
                    type: array
                    items:
                      type: object
                      required: [version, isStable, isDeprecated, releaseTimestamp, changelogUrl]
                      properties:
                        version: {type: string}
                        isStable: {type: boolean}
                        isDeprecated: {type: boolean}
                        releaseTimestamp: {type: string, format: date-time}
                        changelogUrl: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/badge.svg:
    get:
      tags: [Integrations]
      operationId: getBadge
      summary: Get a badge with the latest version
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/label"
      responses:
        "200": {description: The badge., content: {image/svg+xml: {}}}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/badge.json:
    get:
      tags: [Integrations]
      operationId: getShieldsBadge
      summary: Get the latest version as a shields.io endpoint
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/label"
      responses:
        "200":
          description: What the badge says.
          content:
            application/json:
              schema:
                type: object
                required: [schemaVersion, label, message, color]
                properties:
                  schemaVersion: {type: integer}
                  label: {type: string}
                  message: {type: string}
                  color: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /packages/{source}/{method}/{name}/catalog.json:
    get:
      tags: [Integrations]
      operationId: getPackageCatalog
      summary: Get an OLM package as a file-based catalog
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/method"
        - $ref: "#/components/parameters/package"
      responses:
        "200": {$ref: "#/components/responses/OLMCatalog"}
        default: {$ref: "#/components/responses/Error"}

  /sources/{name}/catalog.json:
    get:
      tags: [Integrations]
      operationId: getSourceCatalog
      summary: Get a source's OLM packages as a file-based catalog
      parameters:
        - $ref: "#/components/parameters/sourceName"
      responses:
        "200": {$ref: "#/components/responses/OLMCatalog"}
        default: {$ref: "#/components/responses/Error"}

  /files/{digest}/{name}:
    get:
      tags: [Documents]
      operationId: getFile
      summary: Get a stored file
      description: A release refers to its README, icon, CRDs, values and manifests by digest.
      parameters:
        - {name: digest, in: path, required: true, description: "SHA-256, in hex.", schema: {type: string}}
        - {name: name, in: path, required: true, description: Any name to save it under., schema: {type: string}}
      responses:
        "200":
          description: The content.
          content: {text/plain: {}, application/octet-stream: {}}
        default: {$ref: "#/components/responses/Error"}

  /schemas/hubd.json:
    get:
      tags: [Documents]
      operationId: getChannelSchema
      summary: Get the JSON Schema of hubd.yaml
      responses:
        "200":
          description: For editors and validators.
          content: {application/schema+json: {}}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      tags: [Documents]
      operationId: getOpenAPI
      summary: Get this description
      responses:
        "200":
          description: OpenAPI 3.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "A source's token, or the host's."}

  parameters:
    limit: {name: limit, in: query, description: Items on the page., schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
    offset: {name: offset, in: query, description: Items to pass over., schema: {type: integer, minimum: 0, default: 0}}
    source: {name: source, in: path, required: true, description: The source's name., schema: {type: string}}
    sourceName: {name: name, in: path, required: true, description: The source's name., schema: {type: string}}
    method: {name: method, in: path, required: true, description: The install method., schema: {$ref: "#/components/schemas/Method"}}
    package: {name: name, in: path, required: true, description: The package's name., schema: {type: string}}
    version: {name: version, in: path, required: true, description: As the publisher spelled it., schema: {type: string}}
    channel: {name: channel, in: query, description: The channel to follow; else the default one., schema: {type: string}}
    group: {name: group, in: path, required: true, description: The API group., schema: {type: string}}
    schemaFile: {name: file, in: path, required: true, description: "The kind and its version, as in `widget_v1.json`.", schema: {type: string}}
    label: {name: label, in: query, description: The badge's left text., schema: {type: string, maxLength: 60}}

  responses:
    Error:
      description: RFC 9457 problem details. A 429 or 503 carries Retry-After.
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
    Queued:
      description: A sync will follow. Requests that come before it starts count as one.
      content: {application/json: {schema: {type: object, required: [source, status], properties: {source: {type: string}, status: {type: string, enum: [queued]}}}}}
    Comparison:
      description: The verdict, and each change, the worst first.
      content:
        application/json:
          schema:
            type: object
            required: [verdict, changes]
            properties:
              verdict: {$ref: "#/components/schemas/Verdict"}
              changes:
                type: array
                items:
                  type: object
                  required: [area, severity, subject, message]
                  properties:
                    area: {type: string}
                    severity: {$ref: "#/components/schemas/Verdict"}
                    subject: {type: string}
                    path: {type: string, description: The place within a CRD.}
                    message: {type: string}
    Feed: {description: "The newest 30 changes, with the verdict on each upgrade.", content: {application/atom+xml: {}}}
    KindSchema: {description: "A JSON Schema, draft 7, that refuses unknown fields.", content: {application/schema+json: {}}}
    OLMCatalog: {description: "One JSON object a line, as in the catalog's image.", content: {application/jsonl: {}}}

  schemas:
    Strings: {type: array, items: {type: string}}
    Method: {type: string, enum: [helm, olm, manifest]}
    Ref: {type: string, description: source/method/name, example: community/olm/widget-operator}
    Digest: {type: string, pattern: "^sha256:[0-9a-f]{64}$"}
    Verdict: {type: string, enum: [safe, review, breaking, unknown]}
    Definition:
      description: A CRD as an object, or as a string of YAML.
      oneOf: [{type: object}, {type: string}]

    FacetValue:
      type: object
      required: [value, count]
      properties:
        value: {type: string}
        count: {type: integer}
        selected: {type: boolean}

    Listing:
      type: object
      required: [slug, name, displayName, summary, categories, methods, curated, verified, featured, deprecated, updated]
      properties:
        slug: {type: string}
        name: {type: string}
        displayName: {type: string}
        summary: {type: string}
        icon: {$ref: "#/components/schemas/Digest"}
        provider: {type: string}
        categories: {$ref: "#/components/schemas/Strings"}
        methods: {type: array, items: {$ref: "#/components/schemas/Method"}}
        curated: {type: boolean, description: From a source in the host's own file.}
        verified: {type: boolean, description: Its owner has proved control of its sources.}
        featured: {type: boolean}
        deprecated: {type: boolean}
        updated: {type: string, format: date-time}
    OperatorHit:
      allOf:
        - $ref: "#/components/schemas/Listing"
        - type: object
          required: [packages]
          properties:
            packages: {type: array, items: {$ref: "#/components/schemas/Ref"}}
    Operator:
      allOf:
        - $ref: "#/components/schemas/Listing"
        - type: object
          required: [packages]
          properties:
            packages: {type: array, items: {$ref: "#/components/schemas/PackageSummary"}}

    PackageSummary:
      type: object
      required: [ref, source, method, name, operator, latest]
      properties:
        ref: {$ref: "#/components/schemas/Ref"}
        source: {type: string}
        method: {$ref: "#/components/schemas/Method"}
        name: {type: string}
        operator: {type: string, description: The slug of its listing.}
        joinReason: {type: string, description: Why it shares that listing with others.}
        latest: {type: string, description: Empty when every release is withdrawn.}
    Package:
      allOf:
        - $ref: "#/components/schemas/PackageSummary"
        - type: object
          required: [defaultChannel, channels, releases]
          properties:
            defaultChannel: {type: string, description: Empty where there are no channels.}
            channels: {type: array, items: {$ref: "#/components/schemas/Channel"}}
            releases: {type: array, description: The highest version first., items: {$ref: "#/components/schemas/ReleaseSummary"}}
            deprecation: {type: string}
    Edges:
      type: object
      properties:
        bundle: {type: string, description: The name by which edges refer to the release.}
        replaces: {type: string}
        skips: {$ref: "#/components/schemas/Strings"}
        skipRange: {type: string}
    Channel:
      type: object
      required: [name, head, entries]
      properties:
        name: {type: string}
        head: {type: string, description: A version.}
        deprecation: {type: string}
        entries:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Edges"
              - type: object
                required: [version]
                properties:
                  version: {type: string}
                  withdrawn: {type: boolean}
    ReleaseSummary:
      type: object
      required: [version, appVersion, digest, withdrawn, republished, date]
      properties:
        version: {type: string}
        appVersion: {type: string}
        digest: {$ref: "#/components/schemas/Digest"}
        withdrawn: {type: boolean}
        republished: {type: boolean}
        prerelease: {type: boolean}
        deprecation: {type: string}
        date: {type: string, format: date-time, description: "The publisher's, or else when the hub first saw it."}

    Release:
      allOf:
        - $ref: "#/components/schemas/Metadata"
        - $ref: "#/components/schemas/Footprint"
        - $ref: "#/components/schemas/Edges"
        - type: object
          required: [ref, method, digest, withdrawn, revisions]
          properties:
            ref: {$ref: "#/components/schemas/Ref"}
            method: {$ref: "#/components/schemas/Method"}
            digest: {$ref: "#/components/schemas/Digest"}
            knownAs: {type: array, description: The digests that an index or a registry gives it., items: {$ref: "#/components/schemas/Digest"}}
            provisional: {type: boolean, description: A catalog's copy; the bundle itself has not been read.}
            withdrawn: {type: boolean}
            revisions:
              type: array
              description: Each content that the release has had, the oldest first.
              items:
                type: object
                required: [digest, seen]
                properties:
                  digest: {$ref: "#/components/schemas/Digest"}
                  seen: {type: string, format: date-time}
            channels: {$ref: "#/components/schemas/Strings"}
            defaultChannel: {type: string}
            semverMode: {type: boolean}
            readme: {$ref: "#/components/schemas/Digest"}
            readmeBase: {type: string}
            changelog: {type: string}
            examples: {$ref: "#/components/schemas/Digest"}
            dependencies:
              type: array
              items:
                type: object
                required: [type, name]
                properties:
                  type: {type: string, enum: [chart, package, api, constraint]}
                  name: {type: string}
                  version: {type: string}
                  repository: {type: string}
            signature:
              type: object
              required: [type, verified]
              properties:
                type: {type: string, enum: [provenance, cosign]}
                verified: {type: boolean}
                signer: {type: string}
            olm: {$ref: "#/components/schemas/OLMBundle"}
            helm: {$ref: "#/components/schemas/HelmChart"}
            manifest:
              type: object
              required: [files]
              properties:
                description: {type: string}
                files: {type: array, items: {$ref: "#/components/schemas/File"}}
    Metadata:
      type: object
      required: [name, version, displayName, description, keywords, categories, maturity, maintainers, links, appVersion]
      properties:
        name: {type: string}
        version: {type: string}
        displayName: {type: string}
        description: {type: string}
        keywords: {$ref: "#/components/schemas/Strings"}
        categories: {$ref: "#/components/schemas/Strings"}
        maturity: {type: string}
        capability: {type: string}
        maintainers:
          type: array
          items:
            type: object
            required: [name]
            properties: {name: {type: string}, email: {type: string}, url: {type: string}}
        links:
          type: array
          items:
            type: object
            required: [name, url]
            properties: {name: {type: string}, url: {type: string}}
        icon: {$ref: "#/components/schemas/Digest"}
        license: {type: string}
        provider: {type: string}
        appVersion: {type: string}
        kubeVersion: {type: string, description: A range in Helm's syntax.}
        deprecation: {type: string}
        prerelease: {type: boolean}
        published: {type: string, format: date-time}
    Footprint:
      type: object
      description: What a release puts in a cluster. An empty part means none only if `unknown` does not name it.
      required: [crds, permissions, images, webhooks, workloads, unknown]
      properties:
        crds: {type: array, items: {$ref: "#/components/schemas/CRD"}}
        permissions:
          type: array
          items:
            type: object
            required: [subject, clusterWide, rules]
            properties:
              subject: {type: string}
              clusterWide: {type: boolean}
              namespace: {type: string}
              role: {type: string}
              external: {type: boolean, description: "The role is bound but not shipped, so its rules are the cluster's to say."}
              rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        images: {$ref: "#/components/schemas/Strings"}
        webhooks:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string, enum: [validating, mutating, conversion]}
              failurePolicy: {type: string}
              rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        workloads:
          type: array
          items:
            type: object
            required: [kind, name, containers]
            properties:
              kind: {type: string}
              name: {type: string}
              serviceAccount: {type: string}
              containers:
                type: array
                items:
                  type: object
                  required: [name, image]
                  properties: {name: {type: string}, image: {type: string}, init: {type: boolean}}
        unknown:
          type: array
          items:
            type: object
            required: [area, reason]
            properties:
              area: {type: string, enum: [crds, permissions, images, webhooks, workloads]}
              reason: {type: string}
        apis:
          type: array
          description: The kinds of the objects shipped, which a cluster must serve to take them.
          items:
            type: object
            required: [apiVersion, kind]
            properties: {apiVersion: {type: string}, kind: {type: string}}
        namespaces:
          type: array
          description: Those that the objects are written for.
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              shipped: {type: boolean, description: The release creates it.}
    CRD:
      type: object
      required: [name, group, kind, versions]
      properties:
        name: {type: string}
        group: {type: string}
        kind: {type: string}
        scope: {type: string}
        displayName: {type: string}
        description: {type: string}
        file: {$ref: "#/components/schemas/Digest"}
        selfRegistered: {type: boolean}
        versions:
          type: array
          items:
            type: object
            required: [name, served, storage]
            properties: {name: {type: string}, served: {type: boolean}, storage: {type: boolean}, deprecated: {type: boolean}}
    Rule:
      type: object
      required: [verbs]
      properties:
        apiGroups: {$ref: "#/components/schemas/Strings"}
        resources: {$ref: "#/components/schemas/Strings"}
        resourceNames: {$ref: "#/components/schemas/Strings"}
        nonResourceURLs: {$ref: "#/components/schemas/Strings"}
        verbs: {$ref: "#/components/schemas/Strings"}
    File:
      type: object
      required: [path, digest]
      properties:
        path: {type: string}
        digest: {$ref: "#/components/schemas/Digest"}
        url: {type: string, description: The publisher's own address for it.}
    OLMBundle:
      type: object
      required: [installModes]
      properties:
        image: {type: string}
        catalogImage: {type: string}
        package: {type: string}
        installModes: {$ref: "#/components/schemas/Strings"}
        namespace: {type: string}
        ownsApiServices: {type: boolean}
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
    HelmChart:
      type: object
      required: [chart, version]
      properties:
        repository: {type: string}
        chart: {type: string}
        version: {type: string}
        archive: {$ref: "#/components/schemas/Digest"}
        values: {$ref: "#/components/schemas/Digest"}
        schema: {$ref: "#/components/schemas/Digest"}
        hasCrdsDir: {type: boolean}
        suggestedValues: {type: object}
        valuesNote: {type: string}

    Step:
      type: object
      required: [title, command]
      properties:
        title: {type: string}
        command: {type: string, description: For a POSIX shell.}
    Guide:
      type: object
      required: [note]
      properties:
        note: {type: string}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
    InstallOption:
      type: object
      required: [tool, title, steps]
      properties:
        tool: {type: string, enum: [helm, kubectl, olm-v0, olm-v1, flux, argocd]}
        title: {type: string}
        unavailable: {type: string, description: Why the tool cannot install the release. There are no steps then.}
        notes: {$ref: "#/components/schemas/Strings"}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        upgrade: {$ref: "#/components/schemas/Guide"}
        uninstall: {$ref: "#/components/schemas/Guide"}
    UpgradePath:
      type: object
      required: [steps, reachesHead]
      properties:
        steps: {$ref: "#/components/schemas/Strings"}
        reachesHead: {type: boolean}
        reason: {type: string}

    Source:
      type: object
      required: [name, kind, url, curated, verified, state, packages]
      properties:
        name: {type: string}
        kind: {type: string, description: "git, dir, github-releases, channel, helm or olm-catalog; empty until it is detected."}
        url: {type: string, description: Empty for a place on the hub's own machine.}
        curated: {type: boolean}
        verified: {type: boolean}
        catalogImage: {type: string}
        state: {type: string, enum: [pending, syncing, ok, failed, held], description: A source that is ok may have problems.}
        packages: {type: integer}
    SourceStatus:
      allOf:
        - $ref: "#/components/schemas/Source"
        - type: object
          required: [lastSync, lastSuccess, problems]
          properties:
            lastSync: {type: string, format: date-time, nullable: true}
            lastSuccess: {type: string, format: date-time, nullable: true}
            problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    SourceSettings:
      type: object
      properties:
        url: {type: string, description: "An https, http or oci address."}
        kind: {type: string, description: Detected if left out.}
        path: {type: string, description: A folder within the source.}
        ref: {type: string, description: A git branch or tag.}
        tags: {type: string, description: "The tags that are releases, such as v*."}
        assets: {$ref: "#/components/schemas/Strings"}
        include: {$ref: "#/components/schemas/Strings"}
        exclude: {$ref: "#/components/schemas/Strings"}
        catalogImage: {type: string, description: For a verified source only.}
        signingKey: {type: string, description: "The text of public keys, or their http(s) address."}
    Application:
      allOf:
        - $ref: "#/components/schemas/SourceSettings"
        - type: object
          required: [url]
          properties:
            name: {type: string, description: Made from the URL if left out.}
    Standing: {type: string, enum: [curated, waiting, approved, blocked, removed, claimed, contested]}
    Proof:
      type: object
      required: [value, how]
      properties:
        value: {type: string, description: What shows who controls the source. It is no secret.}
        how: {type: string, description: Where to put it.}
    Grant:
      type: object
      required: [name, standing]
      properties:
        name: {type: string}
        standing: {$ref: "#/components/schemas/Standing"}
        token: {type: string}
        webhookUrl: {type: string}
        webhookSecret: {type: string}
        proof: {$ref: "#/components/schemas/Proof"}
    Preview:
      type: object
      required: [name, kind, releases, packages, partial, problems]
      properties:
        name: {type: string, description: The name that the source would get.}
        kind: {type: string}
        releases: {type: integer}
        packages:
          type: array
          items:
            type: object
            required: [method, name, version, description, kinds]
            properties:
              method: {$ref: "#/components/schemas/Method"}
              name: {type: string}
              version: {type: string}
              description: {type: string}
              kinds: {$ref: "#/components/schemas/Strings"}
        partial: {type: boolean, description: There may be more packages.}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    Registration:
      type: object
      required: [name, standing, settings, verified, packages, bytes, claims]
      properties:
        name: {type: string}
        standing: {$ref: "#/components/schemas/Standing"}
        blockReason: {type: string}
        settings: {$ref: "#/components/schemas/SourceSettings"}
        verified: {type: boolean}
        proof: {$ref: "#/components/schemas/Proof"}
        deprecation: {type: string}
        packages: {type: integer}
        bytes: {type: integer}
        expires: {type: string, format: date-time, description: "When it lapses, unless it yields a package."}
        claims:
          type: array
          description: Those that are proved and wait for the host.
          items:
            type: object
            required: [id, made, proof]
            properties:
              id: {type: integer}
              made: {type: string, format: date-time}
              proof: {type: string}
    RegistrationDetail:
      allOf:
        - $ref: "#/components/schemas/Registration"
        - type: object
          required: [webhookUrl, syncs, changes]
          properties:
            webhookUrl: {type: string}
            status: {$ref: "#/components/schemas/SourceStatus"}
            syncs: {type: array, items: {$ref: "#/components/schemas/SyncRecord"}}
            changes: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
    SyncRecord:
      type: object
      required: [at, requested, state, added, republished, withdrawn, duration]
      properties:
        at: {type: string, format: date-time}
        requested: {type: boolean, description: False for a poll.}
        state: {type: string, enum: [ok, failed, held]}
        added: {type: integer}
        republished: {type: integer}
        withdrawn: {type: integer}
        duration: {type: string, example: 240ms}
        failure: {$ref: "#/components/schemas/Problem"}
    AuditEntry:
      type: object
      required: [at, actor, action]
      properties:
        at: {type: string, format: date-time}
        actor: {type: string, enum: [host, owner, visitor, hub]}
        client: {type: string, description: The actor's address; shown to the host only.}
        action: {type: string}
        source: {type: string}
        detail: {type: string}
    Order:
      type: object
      required: [target]
      properties:
        target: {type: string}
        reason: {type: string, maxLength: 500, description: Publishers are shown it.}
    Block:
      type: object
      required: [address, reason, since]
      properties:
        address: {type: string}
        reason: {type: string}
        since: {type: string, format: date-time}
    Problem:
      type: object
      required: [code, path, message, transient]
      properties:
        code: {type: string, description: "Stable, for programs."}
        path: {type: string, description: "A file within the source, or a URL."}
        line: {type: integer}
        message: {type: string}
        fix: {type: string}
        transient: {type: boolean, description: It may heal with no change to the source.}
        warning: {type: boolean, description: "It cost a field, not a release."}
