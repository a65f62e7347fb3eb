# For production: also denies sizes below the recommended ones, and data on an emptyDir.
apiVersion: kbguard.io/v1
kind: Config

rules:
  memory/recommended: deny
  storage/empty-dir: deny
