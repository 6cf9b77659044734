"""One algorithm at one k gives one partition."""
