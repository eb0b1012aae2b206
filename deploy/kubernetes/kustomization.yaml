# Bring your own Redis, RabbitMQ, and a Secret named "handback": see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployments.yaml, network.yaml, scaling.yaml]
patches:
  - { path: every-deployment.yaml, target: { kind: Deployment } }
labels:
  - { pairs: { app.kubernetes.io/name: handback }, includeSelectors: true }
images:
  # Name the registry that you pushed the image to.
  - { name: handback, newName: registry.example.com/handback, newTag: 0.1.0 }
configMapGenerator:
  - name: handback
    # Where remote agents reach the router: the host in network.yaml.
    literals: [HANDBACK_PUBLIC_URL=https://handback.example.com]
