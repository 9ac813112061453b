"""Print the API key of the development server's only user, and import the workflow files given as arguments.

Planemo would create a new key on each run, which expires the key that concurrent runs are using.
"""

import os
import sys
from pathlib import Path

from bioblend.galaxy import GalaxyInstance

USER_EMAIL = (
    "planemo@galaxyproject.org"  # The user that a server started by Planemo logs every visitor in as.
)

url = os.environ["GALAXY_URL"]
users = GalaxyInstance(url, key=os.environ["GALAXY_ADMIN_KEY"]).users
[user] = users.get_users(f_email=USER_EMAIL) or [users.create_local_user("planemo", USER_EMAIL, "planemo")]
key = users.get_or_create_user_apikey(user["id"])
for path in sys.argv[1:]:
    GalaxyInstance(url, key=key).workflows.import_workflow_dict({"yaml_content": Path(path).read_text()})
print(key)
