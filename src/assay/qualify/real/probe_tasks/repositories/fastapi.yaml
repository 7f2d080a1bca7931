# Model-written from the names of FastAPI's files, before any was tried. A source is a file that
# should answer the task.
probes:
  - task: Let our React app on another domain call the API from the browser
    source: docs/en/docs/tutorial/cors.md
  - task: Send a confirmation email after the response has gone out
    source: docs/en/docs/tutorial/background-tasks.md
  - task: Accept a profile photo upload from users
    source:
      - docs/en/docs/tutorial/request-files.md
      - docs/en/docs/tutorial/request-forms-and-files.md
  - task: Return a 404 with a helpful message when the order does not exist
    source: docs/en/docs/tutorial/handling-errors.md
  - task: Issue signed tokens at login and store only hashed passwords
    source: docs/en/docs/tutorial/security/oauth2-jwt.md
  - task: Keep the password field out of what the user endpoint returns
    source:
      - docs/en/docs/tutorial/response-model.md
      - docs/en/docs/tutorial/extra-models.md
  - task: Close the database session after each request, even on errors
    source:
      - docs/en/docs/tutorial/dependencies/dependencies-with-yield.md
      - docs/en/docs/tutorial/sql-databases.md
  - task: Split main.py into several modules with their own URL prefixes
    source: docs/en/docs/tutorial/bigger-applications.md
  - task: Serve the CSS and images from a folder
    source: docs/en/docs/tutorial/static-files.md
  - task: Support PATCH so that clients can change only some fields
    source: docs/en/docs/tutorial/body-updates.md
  - task: Measure how long every request takes and report it in a header
    source: docs/en/docs/tutorial/middleware.md
  - task: Write pytest tests for the items endpoints
    source: docs/en/docs/tutorial/testing.md
  - task: Limit the search term to 50 characters
    source: docs/en/docs/tutorial/query-params-str-validations.md
  - task: Answer 201 when an item is created
    source:
      - docs/en/docs/tutorial/response-status-code.md
      - docs/en/docs/advanced/additional-status-codes.md
      - docs/en/docs/advanced/response-change-status-code.md
  - task: Load the machine learning model once when the server starts
    source: docs/en/docs/advanced/events.md
  - task: Read the database URL and secrets from environment variables
    source: docs/en/docs/advanced/settings.md
  - task: Build a live chat that pushes messages to the browser
    source: docs/en/docs/advanced/websockets.md
  - task: The docs page breaks when nginx serves us under /api/v1
    source: docs/en/docs/advanced/behind-a-proxy.md
  - task: Stream a large video file to the client
    source: docs/en/docs/advanced/custom-response.md
  - task: Render an HTML page with Jinja
    source: docs/en/docs/advanced/templates.md
  - task: Replace the real authentication with a fake one in tests
    source: docs/en/docs/advanced/testing-dependencies.md
  - task: Give admins and readers different permissions on their tokens
    source: docs/en/docs/advanced/security/oauth2-scopes.md
  - task: Generate a TypeScript SDK for the frontend team
    source: docs/en/docs/advanced/generate-clients.md
  - task: Keep our old Flask app running inside the new service
    source: docs/en/docs/advanced/wsgi.md
  - task: Hide the interactive documentation in production
    source:
      - docs/en/docs/how-to/conditional-openapi.md
      - docs/en/docs/tutorial/metadata.md
  - task: Package the service as a container image for Kubernetes
    source: docs/en/docs/deployment/docker.md
  - task: Use all the CPU cores of the production machine
    source:
      - docs/en/docs/deployment/server-workers.md
      - docs/en/docs/deployment/concepts.md
  - task: Get a TLS certificate and renew it automatically
    source: docs/en/docs/deployment/https.md
  - task: Decide whether a handler that calls a blocking library should be async
    source: docs/en/docs/async.md
  - task: Find out the caller's IP address
    source: docs/en/docs/advanced/using-request-directly.md
  - task: Make jsonable_encoder keep the precision of Decimal values
    source: fastapi/encoders.py
  - task: OAuth2PasswordBearer should accept a lower-case scheme
    source: fastapi/security/oauth2.py
  - task: Add an option to APIRouter.include_router for a name prefix
    source: fastapi/routing.py
  - task: Let the Swagger UI page take a custom favicon
    source: fastapi/openapi/docs.py
  - task: Read the API key from a cookie as well as from a header
    source: fastapi/security/api_key.py
  - task: Duplicate operation ids should be an error when the OpenAPI schema is generated
    source: fastapi/openapi/utils.py
  - task: Dependencies are solved twice for one request
    source: fastapi/dependencies/utils.py
  - task: Change the default handler of request validation errors
    source: fastapi/exception_handlers.py
  - task: Give uploaded files a method to read one line
    source: fastapi/datastructures.py
  - task: Basic authentication fails for passwords with accents
    source: fastapi/security/http.py
