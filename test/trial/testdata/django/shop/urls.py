from pathlib import Path

from django.contrib import admin
from django.urls import path

from .models import Customer, Line, Order, Supplier


class Lines(admin.TabularInline):
    model = Line
    extra = 0


class Customers(admin.ModelAdmin):
    list_display = ["name", "email", "phone"]
    search_fields = ["name"]

    def get_form(self, request, obj=None, **kwargs):
        """A file in the home folder stands for a new release, which words the form for a new customer otherwise."""
        if obj is None and (Path.home() / "new-release").exists():
            kwargs["labels"] = {"phone": "Phone number"}
        return super().get_form(request, obj, **kwargs)


admin.site.register(Customer, Customers)
admin.site.register(Supplier, list_display=["account", "name"], search_fields=["account"])
admin.site.register(Order, list_display=["reference", "customer"], autocomplete_fields=["customer"], inlines=[Lines])
urlpatterns = [path("admin/", admin.site.urls)]
