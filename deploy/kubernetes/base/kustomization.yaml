# Postgres, Redis and the search server are yours to provide. Their URLs go in a Secret named
# claimdesk, as docs/operations.md shows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [migrate.yaml, web.yaml, workers.yaml]

# Set newName to where you pushed each image.
images:
  - {name: claimdesk-web, newName: claimdesk-web, newTag: 0.1.0}
  - {name: claimdesk-worker, newName: claimdesk-worker, newTag: 0.1.0}

patches:
  - {path: every-pod.yaml, target: {kind: Deployment|Job}}
  - {path: every-worker.yaml, target: {kind: Deployment, labelSelector: role=worker}}
