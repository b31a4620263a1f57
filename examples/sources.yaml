# The sources that `make run` serves. The operators are made up, and their images
# do not exist; README.md says what each one shows.
sources:
  - {name: cache, url: ./cache-operator}
  - {name: bundles, url: ./bundles}
  - {name: charts, url: ./charts}
  - {name: dns, url: ./dns-operator/hubd.yaml}

feature: [cache/helm/cache-operator]
