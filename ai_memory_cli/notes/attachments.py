from .links import Attachments as Attachments  # until their users import them from there
from .links import visible_file as visible_file
